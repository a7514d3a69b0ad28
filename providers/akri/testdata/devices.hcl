device "camera" {
  capacity = 5
  udev { rules = ["KERNEL==\"video[0-9]*\""] }
  broker {
    image      = "example.com/broker:1"
    privileged = true
  }
  service "grpc" {
    port        = 80
    target_port = 8083
  }
}

device "ip_camera" {
  properties           = { WIDTH = 800 }
  discovery_properties = { user = "admin", password = secret_key("cameras", "password") }
  onvif {
    discovery_timeout_seconds = 2
    ip_addresses { exclude = ["10.0.0.1"] }
    scopes { include = [] }
  }
  broker {
    kind          = "job"
    backoff_limit = 4
    image         = "example.com/broker:1"
    command       = ["probe"]
    args          = ["--fps", 20]
    env           = { ID = "$(POD)", POD = field("metadata.name"), OTHER = device.camera.resource }
    resources {
      requests = { cpu = 0.5 }
      limits   = { memory = "1024Mi" }
    }
    container_patch = { name = "probe", resources = { limits = { cpu = 2 } } }
    pod_patch       = { hostNetwork = true }
  }
  service "rtp" {
    port        = 5004
    target_port = "media"
    protocol    = "UDP"
    scope       = "instance"
  }
}

device "plc" {
  opcua {}
}

device "sensors" {
  opcua {
    discovery_urls = ["opc.tcp://plc:4840/"]
    application_names { include = ["it's"] }
  }
}

device "grouped" {
  udev {
    rules           = ["SUBSYSTEM==\"usb\", ATTR{idVendor}==\"046d\""]
    group_recursive = true
    permissions     = "r"
  }
}

device "echo" {
  debug_echo { descriptions = ["a", "two\nlines"] }
}

device "custom" {
  handler "http" {
    details = { url = "http://x", on = true, "a b" = [{ c = 1 }], skipped = null }
  }
}
