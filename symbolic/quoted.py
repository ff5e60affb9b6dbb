"""A result that the kernel cannot state. It is quoted, and no proof can use it."""

from ada_verify.proofs.language import Claim, Quotation

from .sources import NOTES

COMPUTATIONAL_LOWER_BOUND = Claim(
    "lower-bound-computational",
    "On a small universe, efficient mechanisms still need about sqrt(k) samples",
    [
        Quotation(
            "lower-bound-computational",
            "The computational lower bound",
            "Hardt and Ullman, Preventing false discovery in interactive data analysis is hard (2014); "
            "Steinke and Ullman, Interactive fingerprinting codes and the hardness of preventing false "
            "discovery (2015)",
            "On a universe X, answering k adaptive queries to within alpha takes n = Omega(sqrt(k)/alpha) "
            "samples, for mechanisms that cannot break cryptography with seeds of length log |X|.",
        )
    ],
    f"{NOTES}, section 4",
    comment="The kernel has no notion of running time, so it cannot state this.",
    idea="The analyst is that of lower-bound. Its one-time pads give way to a cipher with short keys, which "
    "an efficient mechanism cannot tell from them.",
)
