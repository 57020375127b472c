# The shapes at which the kit is tested. Each is built for the emulator and for its own targets.
#
# group    the block, the block sliced, warps as wide as the wave, or warps of a given width
# item     a kind and a size in bytes, as in kernels/frame.h
# other    the type of an exchange's output, or of a sort's values
# bits     of a warp-striped tile's digits; a blocked tile's have half as many

#   file       block   group  each item other bits targets
kit(lanes      5x5x3   block  1    s6   u8    0    ptx80 gfx942 nvcc sanitize)
kit(lanes      64      8      1    u4   u8    0    sm_90 gfx11-generic)
kit(lanes      128     wave   1    s12  u8    0    sm_90)

kit(moves      128     block  4    u4   u8    0    ptx80 gfx942 nvcc sanitize)
kit(moves      1       block  3    s3   s3    0)
kit(moves      5x4     block  32   i1   i2    0)
kit(moves      33      block  7    u2   f4    0    sm_90)
kit(moves      5x5x4   sliced 3    s12  s12   0    sm_90 gfx11-generic nvcc sanitize)
kit(moves      257     block  2    i8   u1    0    sm_90)
kit(moves      1000    block  1    s20  s20   0)
kit(moves      1024    sliced 4    s16  s16   0)
kit(moves      64      8      8    i4   i8    0    sm_90 gfx90a)
kit(moves      16x8    wave   6    u8   u4    0)
kit(moves      6       1      2    s6   s6    0)

kit(combine    256     block  4    f4   f4    0    ptx80 gfx942 nvcc)
kit(combine    1       block  5    u1   u1    0)
kit(combine    5x4     block  1    f8   f8    0    sm_90)
kit(combine    33      block  3    r8   r8    0    sm_90 gfx12-generic sanitize)
kit(combine    5x5x4   block  2    r20  r20   0    sm_90 nvcc)
kit(combine    257     block  2    i4   i4    0    sm_90)
kit(combine    1000    block  3    f4   f4    0    sm_90 sanitize)
kit(combine    1024    block  1    s3   s3    0    sm_90)
kit(combine    200     sliced 2    f4   f4    0    sm_90 gfx942)
kit(combine    1000    sliced 1    f8   f8    0    sm_90)
kit(combine    96      block  32   u2   u2    0)
kit(combine    64      8      2    s12  s12   0    sm_90 gfx90a nvcc)
kit(combine    48      8      1    u4   u4    0    sm_90 nvcc)
kit(combine    16x8    wave   1    f4   f4    0    sm_90 gfx950)
kit(combine    6       2      1    r8   r8    0)
kit(combine    64      32     1    i4   i4    0    sm_90)

kit(neighbours 128     block  4    u4   u4    0    ptx80 gfx942 nvcc)
kit(neighbours 1       block  1    u1   u1    0)
kit(neighbours 11x3    block  3    s3   s3    0    sm_90 sanitize)
kit(neighbours 1000    block  2    s16  s16   0)
kit(neighbours 64      4      2    s12  s12   0    sm_90 gfx11-generic nvcc)
kit(neighbours 128     wave   9    u2   u2    0)

kit(merge      128     block  4    u4   u4    0    ptx80 gfx942 nvcc)
kit(merge      1       block  32   u2   u1    0)
kit(merge      5x5x4   block  3    s12  u2    0    sm_90 nvcc sanitize)
kit(merge      257     block  5    u1   s20   0    sm_90)
kit(merge      1024    block  1    u8   s3    0)
kit(merge      64      8      2    s3   u8    0    sm_90 gfx12-generic)
kit(merge      128     wave   7    s16  s16   0)

kit(radix      128     block  4    f4   u4    8    ptx80 gfx942 nvcc)
kit(radix      1       block  5    i1   s3    1)
kit(radix      5x4     block  3    f2   u1    12   sm_90 nvcc)
kit(radix      33      block  1    f8   s12   5    sm_90 sanitize)
kit(radix      5x5x4   block  2    b2   u8    10   sm_90 gfx11-generic nvcc)
kit(radix      200     sliced 3    i2   u4    7    sm_90)
kit(radix      257     block  17   u2   u2    3)
kit(radix      1000    block  2    i4   u2    6    sm_90)
kit(radix      1024    block  1    u1   s20   7)
kit(radix      64      8      2    i8   u4    4    sm_90 gfx90a)
kit(radix      128     wave   3    u4   s6    9)
kit(radix      6       2      2    u8   u1    2)
