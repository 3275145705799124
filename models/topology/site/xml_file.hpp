#pragma once

#include <boost/property_tree/ptree_fwd.hpp>
#include <string>

namespace fabrisim {

using Xml = boost::property_tree::ptree;

/// `path` is for errors. Throws InputError for a text that is no XML, or is nested too deeply.
Xml parse_xml(const std::string& text, const std::string& path);

}  // namespace fabrisim
