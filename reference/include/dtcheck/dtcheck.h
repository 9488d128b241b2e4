/* The whole library, but for dlpack.h, which needs DLPack's own header. */
#ifndef DTCHECK_DTCHECK_H
#define DTCHECK_DTCHECK_H

/* First, so that dt_format_of knows described formats. */
#include <dtcheck/describe.h>

#include <dtcheck/accumulator.h>
#include <dtcheck/autograd.h>
#include <dtcheck/compute.h>
#include <dtcheck/function.h>
#include <dtcheck/operations.h>
#include <dtcheck/promotion.h>
#include <dtcheck/quantized.h>
#include <dtcheck/tags.h>
#include <dtcheck/tensor.h>
#include <dtcheck/text.h>
#include <dtcheck/traits.h>
#include <dtcheck/type.h>

#endif
