#include "pictures/picture.h"

/* videoconvert takes the earliest of equally good formats. */
static const struct {
    GstVideoFormat video;
    OasisFormat engine;
} formats[] = {
    {GST_VIDEO_FORMAT_I420, OASIS_FORMAT_I420},   {GST_VIDEO_FORMAT_YV12, OASIS_FORMAT_I420},
    {GST_VIDEO_FORMAT_NV12, OASIS_FORMAT_NV12},   {GST_VIDEO_FORMAT_NV21, OASIS_FORMAT_NV21},
    {GST_VIDEO_FORMAT_Y42B, OASIS_FORMAT_Y42B},   {GST_VIDEO_FORMAT_Y444, OASIS_FORMAT_Y444},
    {GST_VIDEO_FORMAT_YUY2, OASIS_FORMAT_YUY2},   {GST_VIDEO_FORMAT_UYVY, OASIS_FORMAT_UYVY},
    {GST_VIDEO_FORMAT_RGB, OASIS_FORMAT_RGB},     {GST_VIDEO_FORMAT_BGR, OASIS_FORMAT_BGR},
    {GST_VIDEO_FORMAT_RGBx, OASIS_FORMAT_RGBX},   {GST_VIDEO_FORMAT_RGBA, OASIS_FORMAT_RGBX},
    {GST_VIDEO_FORMAT_BGRx, OASIS_FORMAT_BGRX},   {GST_VIDEO_FORMAT_BGRA, OASIS_FORMAT_BGRX},
    {GST_VIDEO_FORMAT_xRGB, OASIS_FORMAT_XRGB},   {GST_VIDEO_FORMAT_ARGB, OASIS_FORMAT_XRGB},
    {GST_VIDEO_FORMAT_xBGR, OASIS_FORMAT_XBGR},   {GST_VIDEO_FORMAT_ABGR, OASIS_FORMAT_XBGR},
    {GST_VIDEO_FORMAT_GRAY8, OASIS_FORMAT_GRAY8},
};

static const OasisOrientation orientations[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
    [GST_VIDEO_ORIENTATION_90R] = OASIS_ORIENTATION_TURN_90,
    [GST_VIDEO_ORIENTATION_180] = OASIS_ORIENTATION_TURN_180,
    [GST_VIDEO_ORIENTATION_90L] = OASIS_ORIENTATION_TURN_270,
    [GST_VIDEO_ORIENTATION_HORIZ] = OASIS_ORIENTATION_MIRROR,
    [GST_VIDEO_ORIENTATION_VERT] = OASIS_ORIENTATION_FLIP,
    [GST_VIDEO_ORIENTATION_UL_LR] = OASIS_ORIENTATION_TRANSPOSE,
    [GST_VIDEO_ORIENTATION_UR_LL] = OASIS_ORIENTATION_TRANSVERSE,
};

GstCaps *gst_oasis_picture_caps(void)
{
    GstVideoFormat video[G_N_ELEMENTS(formats)];
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
        video[i] = formats[i].video;
    return gst_video_make_raw_caps(video, G_N_ELEMENTS(video));
}

static OasisFormat engine_format(GstVideoFormat video)
{
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].video == video)
            return formats[i].engine;
    g_return_val_if_reached(OASIS_FORMAT_GRAY8); /* the pad templates admit no other */
}

static OasisMatrix engine_matrix(GstVideoColorMatrix matrix)
{
    switch (matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT709:
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M: /* nearly the same coefficients */
        return OASIS_MATRIX_BT709;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
        return OASIS_MATRIX_BT2020;
    default:
        return OASIS_MATRIX_BT601;
    }
}

/* Decoders may give a frame larger than the caps say, with or without a crop meta. */
static OasisRect visible_part(GstBuffer *buffer, const GstVideoInfo *info)
{
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
    if (crop && crop->width && crop->height)
        return (OasisRect){crop->x, crop->y, crop->width, crop->height};
    return (OasisRect){0, 0, info->width, info->height};
}

/* GStreamer believes a video meta's strides and offsets, so a wrong one would be an overrun. */
static gboolean rows_lie_in_memory(const GstVideoFrame *frame)
{
    for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS(frame); c++) {
        const GstMapInfo *map = &frame->map[frame->meta ? GST_VIDEO_FRAME_COMP_PLANE(frame, c) : 0];
        gint64 first_row = GST_VIDEO_FRAME_COMP_DATA(frame, c) - map->data;
        gint64 last_row = first_row + (gint64)GST_VIDEO_FRAME_COMP_STRIDE(frame, c) *
                                          (GST_VIDEO_FRAME_COMP_HEIGHT(frame, c) - 1);
        gint64 last_column = (gint64)GST_VIDEO_FRAME_COMP_PSTRIDE(frame, c) *
                             (GST_VIDEO_FRAME_COMP_WIDTH(frame, c) - 1);
        if (last_row < 0 || MAX(first_row, last_row) + last_column >= (gint64)map->size)
            return FALSE;
    }
    return TRUE;
}

static gboolean map_frame(GstVideoFrame *frame, GstBuffer *buffer, GstMapFlags access,
                          const GstVideoInfo *info)
{
    if (!gst_video_frame_map(frame, info, buffer,
                             access | (GstMapFlags)GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
        return FALSE;
    if (rows_lie_in_memory(frame))
        return TRUE;
    gst_video_frame_unmap(frame);
    return FALSE;
}

gboolean gst_oasis_picture_map(OasisPicture *picture, GstVideoFrame *frame, GstBuffer *buffer,
                               GstMapFlags access, const GstVideoInfo *info,
                               GstVideoOrientationMethod orientation, GError **error)
{
    if (!map_frame(frame, buffer, access, info)) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_IMAGE,
                    "invalid image: a buffer of %zu bytes does not hold a %dx%d %s frame",
                    gst_buffer_get_size(buffer), info->width, info->height,
                    GST_VIDEO_INFO_NAME(info));
        return FALSE;
    }

    *picture = (OasisPicture){
        .format = engine_format(GST_VIDEO_INFO_FORMAT(info)),
        .width = GST_VIDEO_FRAME_WIDTH(frame),
        .height = GST_VIDEO_FRAME_HEIGHT(frame),
        .matrix = engine_matrix(info->colorimetry.matrix),
        .full_range = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
        .interlaced = GST_VIDEO_FRAME_IS_INTERLACED(frame),
        .pixel_aspect = (double)info->par_n / info->par_d,
        .orientation = orientations[orientation],
        .crop = visible_part(buffer, info),
    };

    /* Planar formats go by component, which puts YV12's planes in I420's order. */
    guint n_planes = GST_VIDEO_FRAME_N_PLANES(frame);
    for (guint i = 0; i < n_planes; i++) {
        guint plane = n_planes == 3 ? GST_VIDEO_FRAME_COMP_PLANE(frame, i) : i;
        picture->planes[i] = GST_VIDEO_FRAME_PLANE_DATA(frame, plane);
        picture->strides[i] = GST_VIDEO_FRAME_PLANE_STRIDE(frame, plane);
    }
    return TRUE;
}

double gst_oasis_picture_aspect(const OasisPicture *picture)
{
    return picture->pixel_aspect * picture->crop.width / picture->crop.height;
}

GstVideoOrientationMethod gst_oasis_video_orientation(OasisOrientation orientation)
{
    GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
    while (orientations[method] != orientation)
        method++;
    return method;
}

gboolean gst_oasis_orientation_swaps_axes(OasisOrientation orientation)
{
    return orientation == OASIS_ORIENTATION_TURN_90 || orientation == OASIS_ORIENTATION_TURN_270 ||
           orientation == OASIS_ORIENTATION_TRANSPOSE ||
           orientation == OASIS_ORIENTATION_TRANSVERSE;
}
