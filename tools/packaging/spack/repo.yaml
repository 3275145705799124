repo:
  namespace: fabrisim
