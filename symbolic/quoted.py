"""Results that hide their constants. They are quoted and tested, and no proof can use them."""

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

MULTIPLICATIVE_WEIGHTS = Claim(
    "multiplicative-weights",
    "A small universe needs only about log k samples",
    [
        Quotation(
            "multiplicative-weights",
            "Private multiplicative weights",
            "Hardt and Rothblum, A multiplicative weights mechanism for privacy-preserving data analysis "
            "(2010)",
            "On a finite universe X, a mechanism whose running time grows with |X| answers k adaptive "
            "queries to within alpha from n of order sqrt(log |X|) log(k)/alpha^3 samples, up to "
            "further logarithmic factors.",
        )
    ],
    f"{NOTES}, section 6",
    comment="Hardt and Rothblum bound the error on the sample. Lemma 7 carries that to the population. The "
    "exponents are as the notes give them, and were not checked against the paper.",
    idea="The mechanism keeps a public guess at the distribution, and answers from it whenever the guess is "
    "good enough. Each time that it is not, a multiplicative update moves the guess towards the sample. "
    "Only of the order of log |X|/alpha^2 updates can happen, and only those cost much privacy.",
)
