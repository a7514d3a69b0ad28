stack {
  name      = "shop"
  namespace = "$NS"
}
