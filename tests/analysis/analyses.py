"""What Eva is asked to prove. docs/security/static-analysis.md explains each."""

from dataclasses import replace

from tests.analysis.eva import Analysis

KERNELS = "verifier/kernels/c"
ROUTE_CALLS = "-DROUTE_CALLS -include tests/analysis/routed.h"

# Further alarms: a pointer outside its object, even unused; a cast to a signed type that changes
# the value; and side effects in no fixed order.
STRICT = ("-warn-invalid-pointer", "-warn-signed-downcast", "-unspecified-access")

# Builds for plainer flash only leave branches out.
_ANY_LAYOUT = (
    "-DPQB_UNEVEN_FLASH=1",
    "-DPQB_MAX_WRITE_SIZE=512",
    "-DPQB_NONSECURE_BLOCK_SIZE=1024u",
)

_PARSER = Analysis(
    "image_parser.c",
    (
        "bootloader/core/image/image.c",
        "bootloader/core/image/tlv.c",
        "bootloader/core/flash/layout.c",
        "bootloader/core/flash/slot.c",
    ),
    ("pqb_image_parse_slot", "pqb_image_unprotected", "pqb_tlv_next", "pqb_version_is_older"),
    (
        f"-cpp-extra-args-per-file=bootloader/core/image/image.c:{ROUTE_CALLS}",
        # The cases of routed_tlv_next() stay apart until the TLV has been taken.
        *("-eva-interprocedural-splits", "-eva-split-return=full", "-eva-slevel=1000"),
        "-eva-slevel-merge-after-loop=@all",
        # The harness moves the areas apart, so their ends may compare either way.
        "-eva-warn-undefined-pointer-comparison=none",
        "-eva-undefined-pointer-comparison-propagate-all",
    ),
    defines=_ANY_LAYOUT,
)

_NTT = Analysis(
    "mldsa_ntt.c",
    (f"{KERNELS}/ntt.c", f"{KERNELS}/encoding.c"),
    ("pqb_ntt", "pqb_ntt_half", "pqb_inverse_ntt", "pqb_packed_field"),
    (*STRICT, "-eva-slevel=5000", "-eva-subdivide-non-linear-function=pqb_reduce:40"),
)

ANALYSES = {
    "parser": _PARSER,
    "parser-encrypted": replace(_PARSER, defines=(*_ANY_LAYOUT, "-DPQB_CONFIDENTIAL=1")),
    "parser-either-slot": replace(_PARSER, defines=(*_ANY_LAYOUT, "-DPQB_EITHER_SLOT=1")),
    "hints": Analysis(
        "mldsa_hints.c",
        ("verifier/src/signature.c", "verifier/src/params.c", f"{KERNELS}/encoding.c"),
        ("hints_well_formed", "pqb_z_in_bounds", "pqb_encode_row", "pqb_encode_high_bits"),
        (
            *STRICT,
            # What the checks learn about a byte of the signature must outlive them.
            *("-eva-domains=equality", "-eva-split-return=auto", "-eva-slevel=4"),
            *("-eva-auto-loop-unroll=256", "-eva-subdivide-non-linear=100"),
        ),
    ),
    "ntt": _NTT,
    "ntt-lean": replace(_NTT, defines=("-DPQB_LEAN=1",)),
    "products": Analysis(
        "mldsa_products.c",
        (f"{KERNELS}/ntt.c", f"{KERNELS}/multiply.c"),
        ("pqb_sample_multiply", "pqb_sample_multiply_packed", "pqb_dot_product", "pqb_reduce"),
        (*STRICT, "-eva-auto-loop-unroll=8", "-eva-subdivide-non-linear=400"),
    ),
    # Its cast of the Montgomery multiple is meant to wrap.
    "long-multiply": Analysis("mldsa_long_multiply.c", (), ("pqb_multiply_add",)),
    "ring": Analysis(
        "mlkem_ring.c",
        ("bootloader/encryption/ring.c",),
        tuple(
            f"pqb_ring_{name}"
            for name in ("ntt", "inverse_ntt", "add_product", "compress", "encode", "decompress")
        ),
        (*STRICT, "-eva-min-loop-unroll=256", "-eva-subdivide-non-linear-function=centre:30"),
        defines=("-D'__asm__(...)='",),  # it is empty, and only blinds the compiler
        contracts=("low_half",),
    ),
}
