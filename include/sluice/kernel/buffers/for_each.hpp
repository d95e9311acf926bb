// Applies a macro to each of up to 32 names, which C++17 can do only by counting them.
#pragma once

// clang-format off
#define SLUICE_DETAIL_EACH_1(f, x) f(x)
#define SLUICE_DETAIL_EACH_2(f, x, ...) f(x) SLUICE_DETAIL_EACH_1(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_3(f, x, ...) f(x) SLUICE_DETAIL_EACH_2(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_4(f, x, ...) f(x) SLUICE_DETAIL_EACH_3(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_5(f, x, ...) f(x) SLUICE_DETAIL_EACH_4(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_6(f, x, ...) f(x) SLUICE_DETAIL_EACH_5(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_7(f, x, ...) f(x) SLUICE_DETAIL_EACH_6(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_8(f, x, ...) f(x) SLUICE_DETAIL_EACH_7(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_9(f, x, ...) f(x) SLUICE_DETAIL_EACH_8(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_10(f, x, ...) f(x) SLUICE_DETAIL_EACH_9(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_11(f, x, ...) f(x) SLUICE_DETAIL_EACH_10(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_12(f, x, ...) f(x) SLUICE_DETAIL_EACH_11(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_13(f, x, ...) f(x) SLUICE_DETAIL_EACH_12(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_14(f, x, ...) f(x) SLUICE_DETAIL_EACH_13(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_15(f, x, ...) f(x) SLUICE_DETAIL_EACH_14(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_16(f, x, ...) f(x) SLUICE_DETAIL_EACH_15(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_17(f, x, ...) f(x) SLUICE_DETAIL_EACH_16(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_18(f, x, ...) f(x) SLUICE_DETAIL_EACH_17(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_19(f, x, ...) f(x) SLUICE_DETAIL_EACH_18(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_20(f, x, ...) f(x) SLUICE_DETAIL_EACH_19(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_21(f, x, ...) f(x) SLUICE_DETAIL_EACH_20(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_22(f, x, ...) f(x) SLUICE_DETAIL_EACH_21(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_23(f, x, ...) f(x) SLUICE_DETAIL_EACH_22(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_24(f, x, ...) f(x) SLUICE_DETAIL_EACH_23(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_25(f, x, ...) f(x) SLUICE_DETAIL_EACH_24(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_26(f, x, ...) f(x) SLUICE_DETAIL_EACH_25(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_27(f, x, ...) f(x) SLUICE_DETAIL_EACH_26(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_28(f, x, ...) f(x) SLUICE_DETAIL_EACH_27(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_29(f, x, ...) f(x) SLUICE_DETAIL_EACH_28(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_30(f, x, ...) f(x) SLUICE_DETAIL_EACH_29(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_31(f, x, ...) f(x) SLUICE_DETAIL_EACH_30(f, __VA_ARGS__)
#define SLUICE_DETAIL_EACH_32(f, x, ...) f(x) SLUICE_DETAIL_EACH_31(f, __VA_ARGS__)

#define SLUICE_DETAIL_COUNT(...) SLUICE_DETAIL_33RD(__VA_ARGS__, \
    32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, \
    2, 1, 0)
#define SLUICE_DETAIL_33RD( \
    a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...) n
#define SLUICE_DETAIL_EACH_OF(n) SLUICE_DETAIL_EACH_##n
#define SLUICE_DETAIL_EACH_COUNTED(n) SLUICE_DETAIL_EACH_OF(n)
#define SLUICE_DETAIL_EACH(f, ...) SLUICE_DETAIL_EACH_COUNTED(SLUICE_DETAIL_COUNT(__VA_ARGS__))(f, __VA_ARGS__)
// clang-format on
