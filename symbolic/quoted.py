"""Results that hide their constants. They are quoted and tested, and no proof can use them."""

from ada_verify.proofs.language import Claim, Quotation

from .sources import NOTES

LOWER_BOUND = Claim(
    "lower-bound",
    "Adaptive queries need about sqrt(k) samples",
    [
        Quotation(
            "lower-bound",
            "The fingerprinting lower bound",
            "Hardt and Ullman, Preventing false discovery in interactive data analysis is hard (2014); "
            "Steinke and Ullman, Interactive fingerprinting codes and the hardness of preventing false "
            "discovery (2015)",
            "Answering k adaptive queries to within alpha takes n = Omega(sqrt(k)/alpha) samples. This "
            "holds for every mechanism if the universe X has at least 2^k points, and otherwise for "
            "mechanisms that cannot break cryptography with seeds of length log |X|.",
        )
    ],
    f"{NOTES}, section 4",
    comment="The abstract of Steinke and Ullman confirms the order in k: n samples cannot answer of the "
    "order of n^2 queries. That of Hardt and Ullman has n^3. The factor 1/alpha is as the notes give it, "
    "and neither abstract has it.",
    idea="The analyst's queries are the columns of a fingerprinting code over the population. Accurate "
    "answers must follow the sampled records, so they give those records away. A last query then tells the "
    "sample from the population.",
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
