"""`dtcheck eval`."""

import pytest


@pytest.mark.sanitize
@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("cast f64:0x3ff0100000001000 --to bf16", "bf16:0x3f81 1.0078125"),
        ("CAST Half:-1.5 --to torch.int8", "i8:0xff -1"),
        ("cast c64:1.5,nan --to f16", "f16:0x3e00 1.5"),
        ("saturate_cast f32:inf --to f8e4m3fn", "f8e4m3fn:0x7e 448.0"),
        ("add i8:-1 u8:255", "i16:0x00fe 254"),
        ("less i64:-1 u64:0xffffffffffffffff", "bool:0x01 true"),
        ("divide scalar:1 f16:8", "f16:0x3000 0.125"),
        ("multiply bf16:3 scalar:0.5", "bf16:0x3fc0 1.5"),
        ("where bool:false f16:1 f16:2.5", "f16:0x4100 2.5"),
        ("sum u8:200 u8:100", "u64:0x000000000000012c 300"),
        ("matmul u8:255 u8:255 i8:127 i8:127", "i32:0x0000fd02 64770"),
        ("quantize f32:0.5 --to quint8 --scale 1 --zero-point 1", "quint8:0x01 1"),
        ("dequantize_blocked i4:-8 --scale 0.25 --zero-point 1", "f32:0xc0100000 -2.25"),
        ("choose_qparams f32:-63.5 --to qint8 --symmetric", "f32:0x3f000000 0.5|i32:0x00000000 0"),
        ("mx_quantize f32:0.75 --to f4e2m1", "f4e2m1:0x07 6.0|f8e8m0:0x7c 0.125"),
        ("nvfp4_dequantize f4e2m1:1.5 --scale 2 --tensor-scale 0.25", "f32:0x3f400000 0.75"),
        ("pack u4:1 u4:2", "u8:0x21 33"),
        ("unpack u8:0x21 --to u4", "u4:0x01 1|u4:0x02 2"),
    ],
)
def test_results(dtcheck, backend, arguments, printed):
    lines = dtcheck("eval", "--backend", backend, *arguments.split()).stdout.splitlines()
    assert lines == printed.split("|")


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("exp f16:1", "2.71875"),
        ("clip i8:100 scalar:0 scalar:6", "6"),
        ("argmax f16:1 f16:nan f16:2", "1"),
        ("softmax f16:5 f16:-inf f16:5", "0.5 0.0 0.5"),
        ("prod i8:1 i8:2 i8:3 i8:4 --rows 2", "2 12"),
        ("cumulative_sum i8:1 i8:2 i8:3 i8:4 --rows 2 --axis 0", "1 2 4 6"),
        ("rms_norm f16:2 f16:-2 --weight 3", "3.0 -3.0"),
        ("layer_norm f16:1 f16:3 --weight 2,4 --bias 10,20 --epsilon 3", "9.0 22.0"),
    ],
)
def test_functions_and_rows(dtcheck, arguments, printed):
    assert dtcheck("eval", *arguments.split()).stdout.split()[1::2] == printed.split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("var f32:1 f32:2 f32:3 --rows 2", "divides the 3 operands"),
        ("var f32:1 --rows 0", '--rows is "0"'),
        ("softmax f32:1 --axis 1", '--axis is "1"'),
        ("rms_norm f32:1 f32:2 f32:3 --weight 1,2", "each of the 3 columns"),
        ("rms_norm f32:1 --bias 1", "rms_norm takes no --bias"),
        ("exp f32:1 --epsilon 1", "exp takes no --epsilon"),
    ],
)
def test_bad_rows_are_refused(refusal, arguments, message):
    assert message in refusal("eval", *arguments.split())


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("quantize_blocked f32:2 f32:4 f32:4 --to u4 --block-size 2 --scale 2,4", "1 2 1"),
        ("quantize_blocked f32:2 f32:2 --to i2 --block-size 1 --zero-point=-2,1", "0 1"),
        ("quantize f32:2049 --to i16 --scale f16:1", "2049"),
        ("quantize f32:2049 --to i16 --scale f16:1 --rule quantize_precision=scale", "2048"),
        ("dequantize u16:2049 --scale f16:1", "2048.0"),
        ("dequantize u16:2049 --scale f16:1 --to f32", "2049.0"),
        ("dequantize u16:2049 --scale 3 --to f16", "6148.0"),
        ("dequantize u16:2049 --scale 3 --to f16 --rule dequantize_precision=result", "6144.0"),
        ("mx_dequantize " + "f4e2m1:1 " * 33 + "--scale 2,4", "2.0 " * 32 + "4.0"),
        ("choose_qparams f32:-255 --to quint8 --symmetric --rule qparams_divisor=127.5", "2.0 128"),
        ("choose_qparams f32:-4 --to i4 --symmetric --rule qparams_divisor=128", "0.5 0"),
        ("choose_qparams f32:-224 --to f8e4m3fn", "0.5 0"),
        ("choose_qparams f32:0 --to f8e4m3fn --symmetric --rule qparams_zero=zero", "0.0 0"),
    ],
)
def test_scales_and_blocks(dtcheck, arguments, printed):
    assert dtcheck("eval", *arguments.split()).stdout.split()[1::2] == printed.split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("dequantize_blocked u4:1 --block-size 0", '--block-size is "0"'),
        ("dequantize_blocked u4:1 --block-size 2x", '--block-size is "2x"'),
        ("dequantize_blocked u4:1 u4:1 u4:1 --block-size 2 --scale 1,2,3", "block: 2 of 2"),
        ("dequantize u4:1 u4:1 --zero-point 1,2", "use dequantize_blocked"),
        ("dequantize u4:1 --block-size 1", "dequantize takes no --block-size"),
        ("dequantize u4:1 --scale f64:1", "the scale is f64; use f32, f16 or bf16"),
        ("dequantize u4:1 --to i8", "cannot give i8; use f32, f16 or bf16"),
    ],
)
def test_bad_scales_are_refused(refusal, arguments, message):
    assert message in refusal("eval", *arguments.split())


def test_rules_apply(dtcheck):
    cast = ("eval", "cast", "f64:0x3ff0100000001000", "--to", "bf16")
    assert dtcheck(*cast, "--rule", "cast_via=f32").stdout.startswith("bf16:0x3f80 ")
    both = ("--rule", "Cast_Via=F32", "--rule=rounding=ties_away")
    assert dtcheck(*cast, *both).stdout.startswith("bf16:0x3f81 ")


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ("--scale 0.75", "12.000732421875"),
        ("--b-scale f8e8m0:1,2", "16.001953125"),
        ("--rule accumulator=H100", "16.0"),
        ("--rule accumulator=b200", "16.0009765625"),
        ("--rule accumulator={block:32,fraction_bits:14}", "16.0009765625"),
    ],
)
def test_a_scaled_product(dtcheck, flags, printed):
    operands = ("f8e5m2:4", "f8e5m2:0.001", "f8e5m2:4", "f8e5m2:1", "--to", "f32")
    assert dtcheck("eval", "scaled_matmul", *operands, *flags.split()).stdout.split()[1] == printed


def test_scales_must_divide_the_operand(refusal):
    line = refusal("eval", "scaled_matmul", *["i8:1"] * 8, "--to", "f32", "--b-scale", "1,2,3")
    assert "b_scale has shape [3, 1], which does not divide b's shape [4, 1]" in line


def test_a_crash_is_a_failure(dtcheck, misbehaving):
    done = dtcheck("eval", *misbehaving("aborts")[:4], "cast", "f32:1", "--to", "bf16", status=1)
    assert "died of SIGABRT" in done.stderr
