#include "models/topology/site/xml_file.hpp"

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "sim/error.hpp"

namespace fabrisim {

Xml parse_xml(const std::string& text, const std::string& path) {
  // The parser recurses for each element that is open.
  int depth = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const std::string_view two(&text[at], 2);
    if (two == "</" || two == "/>") depth = std::max(depth - 1, 0);
    if (two[0] == '<' && two != "</" && two != "<!" && two != "<?" && ++depth > 2000)
      throw InputError("{}: its elements are nested past the limit of 2,000", path);
  }
  std::istringstream stream(text);
  Xml document;
  try {
    read_xml(stream, document, boost::property_tree::xml_parser::no_comments);
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw InputError("{}:{}: not valid XML: {}; is the file whole?", path, error.line(), error.message());
  }
  return document;
}

}  // namespace fabrisim
