"""A classifier that is bound by the processor."""

from biotester import Classifier


class Busy(Classifier):
    def discrete_value(self, token):
        return token.prediction if sum(number * number for number in range(5000)) else "O"
