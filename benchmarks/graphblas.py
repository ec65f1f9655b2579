"""Mutuals by SuiteSparse:GraphBLAS: a product of the follows with themselves, masked by whom one knows already."""

import numpy as np
from suitesparse_graphblas import check_status, ffi, initialize, lib
from suitesparse_graphblas.api import matrix
from suitesparse_graphblas.api.global_options import global_set_int32
from suitesparse_graphblas.utils import claim_buffer

initialize()
global_set_int32(lib.GxB_NTHREADS, 1)  # the threads take a block each, so that they share the sorting too


def masked_products(offsets, targets):
    """Takes the graph in. The function returned prepares the mask, and gives the one that multiplies some rows."""
    users = len(offsets) - 1
    everyone = np.arange(users)
    follows = _pattern(users, everyone.repeat(np.diff(offsets)), targets)

    def prepare():
        excluded = matrix.matrix_new(lib.GrB_BOOL, users, users)
        matrix.matrix_ewise_add(excluded, lib.GxB_PAIR_BOOL, follows, _pattern(users, everyone, everyone))
        matrix.matrix_wait(excluded, lib.GrB_MATERIALIZE)

        def product(rows):
            counts = matrix.matrix_new(lib.GrB_INT32, rows.stop - rows.start, users)
            left, mask = _rows(follows, rows), _rows(excluded, rows)
            matrix.matrix_mxm(counts, lib.GxB_PLUS_PAIR_INT32, left, follows, mask, desc=lib.GrB_DESC_SC)
            return _csr(counts)

        return product

    return prepare


def _pattern(users, sources, targets):
    """A matrix that stores no values, only where its entries are."""
    pattern, true = matrix.matrix_new(lib.GrB_BOOL, users, users), ffi.new("GrB_Scalar*")
    lib.GrB_Scalar_new(true, lib.GrB_BOOL)
    lib.GrB_Scalar_setElement_BOOL(true[0], True)
    ends = [ffi.from_buffer("uint64_t[]", each.astype(np.uint64)) for each in (sources, targets)]
    check_status(pattern, lib.GxB_Matrix_build_Scalar(pattern[0], *ends, true[0], len(sources)))
    return pattern


def _rows(whole, rows):
    columns = matrix.matrix_ncols(whole)
    part = matrix.matrix_new(lib.GrB_BOOL, rows.stop - rows.start, columns)
    matrix.matrix_extract(part, whole, [rows.start, rows.stop - 1], lib.GxB_RANGE, lib.GrB_ALL, columns)
    return part


def _csr(counts):
    """Takes over the matrix's own arrays, unsorted as they are."""
    rows, entries = matrix.matrix_nrows(counts), matrix.matrix_nvals(counts)
    arrays = ffi.new("uint64_t**"), ffi.new("uint64_t**"), ffi.new("void**")
    sizes = [ffi.new("uint64_t*") for _ in arrays]
    unsorted = ffi.new("bool*")
    check_status(counts, lib.GxB_Matrix_unpack_CSR(counts[0], *arrays, *sizes, ffi.NULL, unsorted, ffi.NULL))
    shapes = (rows + 1, np.uint64), (entries, np.uint64), (entries, np.int32)
    return [
        claim_buffer(ffi, array[0], n, np.dtype(kind))
        for array, (n, kind) in zip(arrays, shapes, strict=True)
    ]
