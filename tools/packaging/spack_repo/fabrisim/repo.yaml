repo:
  namespace: fabrisim
  api: v2.0
