device "camera" {
  capacity = 2
  udev { rules = ["KERNEL==\"video[0-9]*\""] }
  broker { image = "registry.example/broker:1" }
}
