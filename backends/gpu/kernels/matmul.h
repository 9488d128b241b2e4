/* The products that the vendor's library is not given. Operands: y, a and b. Integers may be of any
 * width, and wrap to y. Real floats fill the word, and their sum is rounded to y. */
#ifndef DTCHECK_GPU_MATMUL_H
#define DTCHECK_GPU_MATMUL_H

#include "teams.h"

namespace gpu {

template <class Word>
GPU_FUNCTION Element<Word> load_factor(const GPU_DEVICE uint8_t *at, gpu_format format) {
    Element<Word> x = load_element<Word>(at, format);
    return format.parts == 2 || is_float(format) ? x : real_element(extend(x.real, format));
}

template <class Word>
GPU_FUNCTION Element<Word> add_product(Element<Word> sum, Element<Word> a, Element<Word> b,
                                       gpu_format format) {
    if (format.parts == 2) {
        return complex_add(sum, complex_multiply(a, b));
    }
    return real_element(is_float(format) ? float_fma(a.real, b.real, sum.real)
                                         : Word(sum.real + a.real * b.real));
}

/* A thread keeps a tile in registers, so each load serves GPU_TILE products. The tile's columns
 * are spread out, so that neighbouring threads touch neighbouring columns. Past an edge, it reads
 * the last row or column again, and stores nothing. */
template <int Op, class Word>
GPU_FUNCTION void multiply_tile(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch,
                                Operands operands, uint64_t index) {
    GPU_CONSTANT gpu_product &product = launch.product;
    uint64_t matrix = quotient(index, product.tiles), tile = index - matrix * product.tiles.value;
    int64_t across = int64_t(product.across.value), down = int64_t(quotient(tile, product.across));
    int64_t top = down * GPU_TILE, left = int64_t(tile) - down * across;
    Operands here = locate(operands, launch, matrix);
    Element<Word> sums[GPU_TILE * GPU_TILE] = {};
    GPU_ROLLED
    for (int64_t k = 0; k < launch.run.length; k++) {
        Element<Word> a[GPU_TILE], b[GPU_TILE];
        GPU_UNROLL(GPU_TILE)
        for (int i = 0; i < GPU_TILE; i++) {
            int64_t row = smaller(int64_t(top + i), int64_t(product.rows.length - 1));
            int64_t column =
                smaller(int64_t(left + i * across), int64_t(product.columns.length - 1));
            a[i] = load_factor<Word>(here.at[1] + row * product.rows.steps[1], recipe.formats[1]);
            b[i] = load_factor<Word>(here.at[2] + column * product.columns.steps[2],
                                     recipe.formats[2]);
        }
        GPU_UNROLL(GPU_TILE * GPU_TILE)
        for (int i = 0; i < GPU_TILE * GPU_TILE; i++) {
            sums[i] = add_product(sums[i], a[i / GPU_TILE], b[i % GPU_TILE], recipe.formats[1]);
        }
        here.at[1] += launch.run.steps[1];
        here.at[2] += launch.run.steps[2];
    }
    GPU_UNROLL(GPU_TILE * GPU_TILE)
    for (int i = 0; i < GPU_TILE * GPU_TILE; i++) {
        int64_t row = top + i / GPU_TILE, column = left + i % GPU_TILE * across;
        if (row < product.rows.length && column < product.columns.length) {
            int64_t offset = row * product.rows.steps[0] + column * product.columns.steps[0];
            Element<Word> y = {total_as(sums[i].real, recipe.formats[0]), sums[i].imaginary};
            store_element(here.at[0] + offset, recipe.formats[0], y);
        }
    }
}

} // namespace gpu

#endif
