// Wine 8 lacks the socket option TCP_KEEPALIVE, which Windows has. Node's fetch sets it, and then cannot connect.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};
