"""Times one Python peer and prints a rate. run.py starts it where the peers are installed."""

import importlib
import sys
import time
from typing import Any


def open_spiel(name: str, seconds: float) -> float:
    """Random playouts per second. One simulation of many rollouts keeps Python out of it."""
    pyspiel = importlib.import_module("pyspiel")
    game = pyspiel.load_game(name)

    def play(rollouts: int) -> float:
        evaluator = pyspiel.RandomRolloutEvaluator(rollouts, 0)
        bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, 0, False)
        state = game.new_initial_state()
        began = time.perf_counter()
        bot.mcts_search(state)
        return rollouts / (time.perf_counter() - began)

    return play(max(1, int(play(200) * seconds)))


def hungry_geese(seconds: float) -> float:
    """Decisions per second of four bots that pick a safe move."""
    kaggle = importlib.import_module("kaggle_environments")
    decisions = 0

    def safe(observation: Any, configuration: Any) -> str:
        nonlocal decisions
        decisions += 1
        rows, columns = configuration.rows, configuration.columns
        row, column = divmod(observation.geese[observation.index][0], columns)
        taken = {cell for goose in observation.geese for cell in goose}
        # A goose of one cell may not turn back either, so none ever goes south or west.
        for move, down, right in (("NORTH", -1, 0), ("EAST", 0, 1)):
            if (row + down) % rows * columns + (column + right) % columns not in taken:
                return move
        return "NORTH"

    environment = kaggle.make("hungry_geese")
    began = time.perf_counter()
    while time.perf_counter() - began < seconds:
        environment.run([safe] * 4)
    return decisions / (time.perf_counter() - began)


if __name__ == "__main__":
    peer, seconds = sys.argv[1], float(sys.argv[2])
    print(hungry_geese(seconds) if peer == "hungry_geese" else open_spiel(peer, seconds))
