/* From a thread's index to addresses, and from addresses to elements in registers. */
#ifndef DTCHECK_GPU_MEMORY_H
#define DTCHECK_GPU_MEMORY_H

#include "primitives.h"

namespace gpu {

struct Operands {
    GPU_DEVICE uint8_t *at[GPU_BUFFERS];
};

/* Granlund and Montgomery's division. An index is below 2^63, so the sum cannot overflow. */
GPU_FUNCTION uint64_t quotient(uint64_t index, GPU_CONSTANT gpu_divisor &divisor) {
    return (multiply_high(index, divisor.reciprocal) + index) >> divisor.shift;
}

GPU_FUNCTION Operands advanced(Operands operands, GPU_CONSTANT gpu_axis &axis, uint64_t steps) {
    GPU_UNROLL(GPU_OPERANDS)
    for (int i = 0; i < GPU_OPERANDS; i++) {
        operands.at[i] += int64_t(steps) * axis.strides[i];
    }
    return operands;
}

GPU_FUNCTION Operands locate(Operands operands, GPU_CONSTANT gpu_launch &launch, uint64_t index) {
    int axis = 0;
    GPU_ROLLED
    for (; axis < launch.rank - 1; axis++) {
        uint64_t outer = quotient(index, launch.axes[axis].length);
        operands =
            advanced(operands, launch.axes[axis], index - outer * launch.axes[axis].length.value);
        index = outer;
    }
    return advanced(operands, launch.axes[axis], index);
}

template <class Word> GPU_FUNCTION Word load_part(const GPU_DEVICE uint8_t *at, int size) {
    if (sizeof(Word) == 8 && size == 8) {
        return Word(*reinterpret_cast<const GPU_DEVICE uint64_t *>(at));
    }
    return size == 4   ? Word(*reinterpret_cast<const GPU_DEVICE uint32_t *>(at))
           : size == 2 ? Word(*reinterpret_cast<const GPU_DEVICE uint16_t *>(at))
                       : Word(*at);
}

template <class Word> GPU_FUNCTION void store_part(GPU_DEVICE uint8_t *at, int size, Word code) {
    if (sizeof(Word) == 8 && size == 8) {
        *reinterpret_cast<GPU_DEVICE uint64_t *>(at) = code;
    } else if (size == 4) {
        *reinterpret_cast<GPU_DEVICE uint32_t *>(at) = uint32_t(code);
    } else if (size == 2) {
        *reinterpret_cast<GPU_DEVICE uint16_t *>(at) = uint16_t(code);
    } else {
        *at = uint8_t(code);
    }
}

/* Part by part, since that is all that a complex element is aligned to. */
template <class Word>
GPU_FUNCTION Element<Word> load_element(const GPU_DEVICE uint8_t *at, gpu_format format) {
    return Element<Word>{load_part<Word>(at, format.size),
                         format.parts == 2 ? load_part<Word>(at + format.size, format.size) : 0};
}

template <class Word>
GPU_FUNCTION void store_element(GPU_DEVICE uint8_t *at, gpu_format format, Element<Word> x) {
    store_part(at, format.size, x.real);
    if (format.parts == 2) {
        store_part(at + format.size, format.size, x.imaginary);
    }
}

/* Up to two vectors. It is only ever indexed by constants, which keeps it in registers. */
enum { PACKET_WORDS = 2 * GPU_VECTOR / 4 };
struct Packet {
    uint32_t words[PACKET_WORDS];
};

GPU_FUNCTION uint32_t either(int choice, uint32_t if_zero, uint32_t otherwise) {
    return choice == 0 ? if_zero : otherwise;
}

/* Bit by bit. nvcc would turn a search for the index back into an array in local memory. */
GPU_FUNCTION uint32_t word_of(Packet packet, int index) {
    uint32_t a = either(index & 4, packet.words[0], packet.words[4]);
    uint32_t b = either(index & 4, packet.words[1], packet.words[5]);
    uint32_t c = either(index & 4, packet.words[2], packet.words[6]);
    uint32_t d = either(index & 4, packet.words[3], packet.words[7]);
    return either(index & 1, either(index & 2, a, c), either(index & 2, b, d));
}

template <class Word> GPU_FUNCTION Word part_of(Packet packet, int size, int index) {
    int byte = size * index;
    uint32_t low = word_of(packet, byte / 4);
    if (sizeof(Word) == 8 && size == 8) {
        return Word(uint64_t(word_of(packet, byte / 4 + 1)) << 32 | low);
    }
    return (low >> (byte % 4 * 8)) & low_bits<uint32_t>(8 * size);
}

/* Fills a place that is still zero. */
template <class Word> GPU_FUNCTION Packet with_part(Packet packet, int size, int index, Word code) {
    int byte = size * index;
    uint32_t low = uint32_t(code) << (byte % 4 * 8), high = uint32_t(uint64_t(code) >> 32);
    GPU_UNROLL(PACKET_WORDS)
    for (int i = 0; i < PACKET_WORDS; i++) {
        packet.words[i] |= i == byte / 4 ? low : i % 2 == 1 && i == byte / 4 + 1 ? high : 0;
    }
    return packet;
}

template <class Word>
GPU_FUNCTION Element<Word> element_of(Packet packet, gpu_format format, int lane) {
    if (format.parts == 2) {
        return Element<Word>{part_of<Word>(packet, format.size, 2 * lane),
                             part_of<Word>(packet, format.size, 2 * lane + 1)};
    }
    return real_element(format.parts == 1 ? part_of<Word>(packet, format.size, lane) : Word(0));
}

template <class Word>
GPU_FUNCTION Packet with_element(Packet packet, gpu_format format, int lane, Element<Word> x) {
    packet = with_part(packet, format.size, format.parts * lane, x.real);
    return format.parts == 2 ? with_part(packet, format.size, 2 * lane + 1, x.imaginary) : packet;
}

/* One element in every lane. */
template <class Word> GPU_FUNCTION Packet splat(Element<Word> x, gpu_format format) {
    Packet first = with_element(Packet{}, format, 0, x);
    int size = format.parts * format.size;
    uint32_t a = first.words[0] * (size == 1 ? 0x01010101U : size == 2 ? 0x00010001U : 1U);
    uint32_t b = size > 4 ? first.words[1] : a;
    uint32_t c = size > 8 ? first.words[2] : a, d = size > 8 ? first.words[3] : b;
    return Packet{{a, b, c, d, a, b, c, d}};
}

/* `bytes` is a power of two from 2 to 32, and `at` is aligned to it, or to a vector. */
GPU_FUNCTION Packet load_packet(const GPU_DEVICE uint8_t *at, int bytes) {
    if (bytes < GPU_VECTOR) {
        uint64_t all = load_part<uint64_t>(at, bytes);
        return Packet{{uint32_t(all), uint32_t(all >> 32), 0, 0, 0, 0, 0, 0}};
    }
    uint4 low = *reinterpret_cast<const GPU_DEVICE uint4 *>(at), high = {0, 0, 0, 0};
    if (bytes > GPU_VECTOR) {
        high = *reinterpret_cast<const GPU_DEVICE uint4 *>(at + GPU_VECTOR);
    }
    return Packet{{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
}

GPU_FUNCTION void store_packet(GPU_DEVICE uint8_t *at, int bytes, Packet packet) {
    if (bytes < GPU_VECTOR) {
        store_part(at, bytes, part_of<uint64_t>(packet, 8, 0));
        return;
    }
    *reinterpret_cast<GPU_DEVICE uint4 *>(at) =
        uint4{packet.words[0], packet.words[1], packet.words[2], packet.words[3]};
    if (bytes > GPU_VECTOR) {
        *reinterpret_cast<GPU_DEVICE uint4 *>(at + GPU_VECTOR) =
            uint4{packet.words[4], packet.words[5], packet.words[6], packet.words[7]};
    }
}

/* `lanes` neighbours, or where the operand is broadcast, one element in all of them. */
template <class Word>
GPU_FUNCTION Packet load_lanes(const GPU_DEVICE uint8_t *at, gpu_format format, int lanes,
                               bool broadcast) {
    if (format.parts == 0) {
        return Packet{};
    }
    return lanes == 1 || broadcast ? splat(load_element<Word>(at, format), format)
                                   : load_packet(at, lanes * format.parts * format.size);
}

template <class Word>
GPU_FUNCTION void store_lanes(GPU_DEVICE uint8_t *at, gpu_format format, int lanes, Packet packet) {
    if (lanes == 1) {
        store_element(at, format, element_of<Word>(packet, format, 0));
    } else {
        store_packet(at, lanes * format.parts * format.size, packet);
    }
}

} // namespace gpu

#endif
