/* The pointwise kernels. A thread loads a few neighbours of each operand, and stores as many.
 *
 * Every kernel body takes `Op`, which is the recipe's operation where that is a constant, and
 * otherwise 0. It spares the compiler the other cases, and has the lanes unrolled. */
#ifndef DTCHECK_GPU_MAP_H
#define DTCHECK_GPU_MAP_H

#include "functions.h"
#include "quantization.h"

namespace gpu {

template <class Word> struct Inputs {
    Element<Word> a, b, c;
    int32_t parameter;
};

template <int Op, class Word> struct CastFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        return cast(in.a, recipe.formats[1], recipe.formats[0], recipe.op == DT_OP_SATURATE_CAST);
    }
};

template <int Op, class Word> struct StochasticFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        Word x = widen(in.a.real, recipe.formats[1]);
        return real_element(narrow_at_random(x, recipe.formats[0], in.b.real, in.parameter));
    }
};

/* Operations that read each operand as it stands. */
template <int Op, class Word> struct LogicFamily {
    static GPU_FUNCTION bool is_special(int op, Element<Word> x, gpu_format format) {
        if (!is_float(format)) {
            return false;
        }
        Word real = widen(x.real, format);
        Word imaginary = format.parts == 2 ? widen(x.imaginary, format) : 0;
        return (op != DT_OP_ISINF && (is_nan(real) || is_nan(imaginary))) ||
               (op != DT_OP_ISNAN && (is_infinite(real) || is_infinite(imaginary)));
    }

    static GPU_FUNCTION Element<Word> truth(bool value) {
        return real_element(Word(value));
    }

    static GPU_FUNCTION Element<Word> selected(bool first, Inputs<Word> in, gpu_format format) {
        Element<Word> y = {first ? in.b.real : in.c.real, first ? in.b.imaginary : in.c.imaginary};
        return format.kind == DT_KIND_BOOL ? truth(y.real != 0) : y;
    }

    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        bool a = is_true(in.a, recipe.formats[1]);
        switch (Op ? Op : recipe.op) {
            GPU_LOGIC_OPS(GPU_CASE, GPU_RETURN)
        default:
            return truth(false);
        }
    }
};

template <int Op, class Word> struct IntegerFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        Word y =
            integer_result<Op>(recipe.op, integer_of(in.a.real, recipe.formats[1]),
                               integer_of(in.b.real, recipe.formats[2]),
                               integer_of(in.c.real, recipe.formats[3]), recipe.formats[0].bits);
        return real_element(wrap(y, recipe.formats[0]));
    }
};

template <int Op, class Word> struct FloatFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        gpu_format from = recipe.formats[1], to = recipe.formats[0];
        Word y = float_result<Op>(recipe.op, widen(in.a.real, from), widen(in.b.real, from),
                                  widen(in.c.real, from), to.bits < width<Word>());
        return real_element(to.kind == DT_KIND_BOOL ? y : narrow(y, to, false));
    }
};

template <int Op, class Word> struct FunctionFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        gpu_format from = recipe.formats[1];
        Word y = function_result<Op>(recipe.op, widen(in.a.real, from), widen(in.b.real, from));
        return real_element(narrow(y, recipe.formats[0], false));
    }
};

template <int Op, class Word> struct ComplexFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        return complex_result<Op>(recipe.op, in.a, in.b);
    }
};

/* The blocked forms arrive as the plain ones, with the blocks as an axis of their own. */
template <int Op, class Word> struct QuantizationFamily {
    static GPU_FUNCTION Element<Word> result(gpu_recipe recipe, Inputs<Word> in) {
        Word a = in.a.real, b = in.b.real, c = in.c.real;
        gpu_format from = recipe.formats[1], scales = recipe.formats[2];
        switch (Op ? Op : recipe.op) {
        case DT_OP_QUANTIZE:
            return real_element(quantized(widen(a, from), widen(b, scales), c, recipe.formats[0]));
        case DT_OP_DEQUANTIZE: /* with no third operand, the zero point is 0 */
            return real_element(narrow(float_multiply(code_value(a, c, from), widen(b, scales)),
                                       recipe.formats[0], false));
        case DT_OP_MX_DEQUANTIZE:
            return real_element(float_multiply(mx_value(a, from), widen(b, scales)));
        case DT_OP_NVFP4_DEQUANTIZE: /* the inner product has 6 bits, and so is exact */
            return real_element(
                float_multiply(float_multiply(widen(a, from), widen(b, scales)), c));
        case GPU_OP_AFFINE_SCALE:
        case GPU_OP_AFFINE_ZERO_POINT:
        case GPU_OP_SYMMETRIC_SCALE:
            return real_element(chosen(recipe.op, a, b, gpu_format_of(in.parameter)));
        default:
            return real_element(Word(0));
        }
    }
};

template <int Op, class Word, class Family>
GPU_FUNCTION void map(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,
                      uint64_t index) {
    Operands here = locate(operands, launch, index);
    int lanes = recipe.lanes;
    Packet a =
        load_lanes<Word>(here.at[1], recipe.formats[1], lanes, launch.axes[0].strides[1] == 0);
    Packet b =
        load_lanes<Word>(here.at[2], recipe.formats[2], lanes, launch.axes[0].strides[2] == 0);
    Packet c =
        load_lanes<Word>(here.at[3], recipe.formats[3], lanes, launch.axes[0].strides[3] == 0);
    Packet y = {};
    GPU_UNROLL(Op ? GPU_VECTOR : 1)
    for (int lane = 0; lane < lanes; lane++) {
        Inputs<Word> in = {element_of<Word>(a, recipe.formats[1], lane),
                           element_of<Word>(b, recipe.formats[2], lane),
                           element_of<Word>(c, recipe.formats[3], lane), launch.parameter};
        y = with_element(y, recipe.formats[0], lane, Family::result(recipe, in));
    }
    store_lanes<Word>(here.at[0], recipe.formats[0], lanes, y);
}

#define GPU_MAP(body, Family)                                                                      \
    template <int Op, class Word>                                                                  \
    GPU_FUNCTION void body(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,  \
                           uint64_t index) {                                                       \
        map<Op, Word, Family<Op, Word>>(recipe, launch, operands, index); /* NOLINT */             \
    }
GPU_MAP(map_cast, CastFamily)
GPU_MAP(map_stochastic, StochasticFamily)
GPU_MAP(map_logic, LogicFamily)
GPU_MAP(map_integer, IntegerFamily)
GPU_MAP(map_float, FloatFamily)
GPU_MAP(map_function, FunctionFamily)
GPU_MAP(map_complex, ComplexFamily)
GPU_MAP(map_quantization, QuantizationFamily)

/* Casts a host scalar, which travels in the launch itself. That takes no f64 arithmetic. */
template <int Op, class Word>
GPU_FUNCTION void store_scalar(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch,
                               Operands operands, uint64_t index) {
    Element<Word> x = {launch.scalar[0], launch.scalar[1]};
    store_element(locate(operands, launch, index).at[0], recipe.formats[0],
                  cast(x, recipe.formats[1], recipe.formats[0], false));
}

} // namespace gpu

#endif
