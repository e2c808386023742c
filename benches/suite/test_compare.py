import unittest

from .compare import comparison, verdict
from .results import Figure, Results


class CompareTest(unittest.TestCase):
    def test_a_change_counts_only_beyond_the_noise(self):
        before = Figure("s", [1.0, 1.1, 1.2])
        self.assertEqual(verdict(before, Figure("s", [1.3, 1.4, 1.5])), "worse")
        self.assertEqual(verdict(before, Figure("s", [0.5, 0.6, 0.9])), "better")
        self.assertEqual(verdict(before, Figure("s", [1.15, 1.4, 1.5])), "within noise")
        self.assertEqual(verdict(before, Figure("s", [1.11, 1.12, 1.13])), "same")
        self.assertEqual(verdict(before, Figure("s", [9.0])), "too few runs to tell")

    def test_another_machine_and_a_missing_figure_are_said(self):
        before = Results({"cores": "2"}, {"a": Figure("s", [1.0, 2.0, 3.0]), "b": Figure("s", [1.0])})
        after = Results({"cores": "16"}, {"a": Figure("s", [0.1, 0.1, 0.1])})
        self.assertEqual(
            comparison(before, after),
            ["The machines differ in cores: 2, and then 16.", "a: 2 ±50% to 0.1 ±0% s, better", "b: only in the first file"],
        )
