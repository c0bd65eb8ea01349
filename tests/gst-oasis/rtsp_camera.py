"""Serves a PNG as live video on a loopback port, by default a free one, which it prints.

Usage: rtsp_camera.py PNG USER PASSWORD [PORT [jpeg|h264]]
"""

import sys

import gi

gi.require_versions({"Gst": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

CODECS = {
    "jpeg": "video/x-raw,framerate=50/1 ! jpegenc ! rtpjpegpay",
    "h264": "video/x-raw,framerate=10/1 ! x264enc tune=zerolatency speed-preset=ultrafast "
    "key-int-max=5 ! rtph264pay config-interval=-1",
}


def main(picture: str, user: str, password: str, port: str = "0", codec: str = "jpeg") -> None:
    Gst.init(None)
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(
        f'filesrc location="{picture}" ! pngdec ! videoscale ! videoconvert ! '
        "video/x-raw,format=I420,width=480,height=320 ! imagefreeze is-live=true ! "
        f"{CODECS[codec]} name=pay0"
    )
    permissions = GstRtspServer.RTSPPermissions()
    for permission in ("media.factory.access", "media.factory.construct"):
        permissions.add_permission_for_role("viewer", permission, True)
    factory.set_permissions(permissions)

    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(auth.make_basic(user, password), token)

    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
    server.set_auth(auth)
    server.get_mount_points().add_factory("/stream", factory)
    server.attach()
    print(server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main(*sys.argv[1:])
