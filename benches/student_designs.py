"""Invents Snake bots as independent students might, in a pseudocode that student_code.py renders.

Each author draws a strategy, and for each of its parts one of several ways to write it. `$word`
is a name that the author chooses.
"""

import textwrap
from collections.abc import Callable
from random import Random

Lines = list[str]


def lines(text: str) -> Lines:
    return textwrap.dedent(text).strip("\n").splitlines()


def inside(head: str, body: Lines) -> Lines:
    return [head, *(f"  {line}" for line in body)]


class Author:
    """One student's habits, and the functions that they have written so far."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.functions: dict[str, Lines] = {}
        order = ['"north"', '"east"', '"south"', '"west"']
        compass = ['"north"', '"south"', '"east"', '"west"']
        orders = [order, compass, random.sample(order, 4)]
        listed = [f"list({', '.join(it)})" for it in orders]
        self.ways = self.pick("$game.legal()", "$game.legal()", *listed)
        self.head = self.pick("$game.getHead($game.me)", "$game.cell($game.me, 1)")
        self.has_helpers = random.random() < 0.7

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def define(self, name: str, parameters: str, *bodies: str) -> None:
        if name not in self.functions:
            self.functions[name] = inside(f"fn ${name}({parameters}):", lines(self.pick(*bodies)))

    def safe(self, p: str) -> str:
        if not self.has_helpers:
            return f"$game.insideLimits({p}) and $game.isFreeOfSnakes({p})"
        self.define(
            "safe",
            "$game, $p",
            "return $game.insideLimits($p) and $game.isFreeOfSnakes($p)",
            "if not $game.insideLimits($p):\n  return false\nreturn $game.isFreeOfSnakes($p)",
            "if $p.x < 1 or $p.y < 1 or $p.x > $game.width or $p.y > $game.height:\n"
            "  return false\nreturn $game.isFreeOfSnakes($p)",
            "let $ok = $game.insideLimits($p)\nif $ok:\n  $ok = $game.isFreeOfSnakes($p)\n"
            "return $ok",
            "if $game.isFreeOfSnakes($p) and $game.insideLimits($p):\n  return true\nreturn false",
        )
        return f"$safe($game, {p})"

    def distance(self, p: str, q: str) -> str:
        if not self.has_helpers:
            return f"(abs({p}.x - {q}.x) + abs({p}.y - {q}.y))"
        offsets = "let $dx = $p.x - $q.x\nlet $dy = $p.y - $q.y\n"
        self.define(
            "distance",
            "$p, $q",
            "return abs($p.x - $q.x) + abs($p.y - $q.y)",
            "return abs($q.x - $p.x) + abs($q.y - $p.y)",
            offsets + "return abs($dx) + abs($dy)",
            offsets + "return $dx * $dx + $dy * $dy",
            offsets + "return max(abs($dx), abs($dy))",
            offsets + "if $dx < 0:\n  $dx = -$dx\nif $dy < 0:\n  $dy = -$dy\nreturn $dx + $dy",
        )
        return f"$distance({p}, {q})"

    def start(self) -> Lines:
        goal = self.pick(
            "let $goal = $game.vitaminPos orelse $head",
            "let $goal = $game.vitaminPos orelse $game.getTail($game.me)",
            "let $goal = $game.vitaminPos\nif $goal == nil:\n  $goal = $head",
            "let $goal = $head\nif $game.vitaminPos != nil:\n  $goal = $game.vitaminPos",
        )
        if self.random.random() < 0.25:
            rule = self.pick(
                f"{self.distance('$head', '$tail')} < {self.distance('$head', '$goal')}",
                f"{self.distance('$tail', '$head')} <= {self.random.randint(2, 8)}",
                "$game.size($snake) > $game.size($game.me)",
            )
            goal += "\nfor $snake in $game.setOfSnakes:\n  let $tail = $game.getTail($snake)\n"
            goal += f"  if $snake != $game.me and {rule}:\n    $goal = $tail"
        return [f"let $head = {self.head}", *lines(goal)]

    def room(self) -> str:
        most, safe = self.random.choice([6, 8, 10, 12, 15]), self.safe("$q")
        visit = f"""
              for $way in {self.ways}:
                let $q = $game.newPosition($cell, $way)
                if $seen[key($q)] == nil and {safe}:
                  $seen[key($q)] = true
                  push($queue, $q)"""
        self.define(
            "room",
            "$game, $p",
            f"""
            let $queue = list($p)
            let $seen = map()
            let $count = 0
            while len($queue) > 0 and $count < {most}:
              let $cell = pop($queue)
              $count = $count + 1{visit}
            return $count""",
            f"""
            let $seen = map()
            let $queue = list()
            push($queue, $p)
            let $index = 0
            while $index < min(len($queue), {most}):
              let $cell = $queue[$index + FIRST]{visit}
              $index = $index + 1
            return len($queue)""",
            f"""
            let $count = 0
            for $way in {self.ways}:
              let $q = $game.newPosition($p, $way)
              while $count < {most * 2} and {safe}:
                $count = $count + 1
                $q = $game.newPosition($q, $way)
            return $count""",
        )
        return "$room($game, $p)"

    def term(self, kind: str) -> Lines:
        """Lines that add one consideration to the `$score` of the cell `$p`."""
        weight, near = self.random.choice([1, 2, 2, 3, 5, 10]), self.random.randint(2, 5)
        add, take = "$score = $score +", "$score = $score -"
        rivals = "for $snake in $game.setOfSnakes:\n  if $snake != $game.me:\n    "
        match kind:
            case "room":
                text = self.pick(
                    f"{add} {weight} * {self.room()}",
                    f"if {self.room()} < $game.size($game.me):\n  {take} {weight * 20}",
                    f"let $space = {self.room()}\n{add} min($space, {near * 2}) * {weight}",
                )
            case "exits":
                test = self.safe("$game.newPosition($p, $turn)")
                text = self.pick(
                    f"for $turn in {self.ways}:\n  if {test}:\n    {add} {weight}",
                    f"let $exits = 0\nfor $turn in {self.ways}:\n  if {test}:\n"
                    f"    $exits = $exits + 1\nif $exits < {min(near, 3)}:\n  {take} {weight * 5}",
                )
            case "heads":
                gap = self.distance("$p", "$game.getHead($snake)")
                text = rivals + self.pick(
                    f"if {gap} <= {near}:\n      {take} {weight * 3}",
                    f"{add} min({gap}, {near + 2})",
                    f"let $gap = {gap}\n    {take} max(0, {near} - $gap) * {weight}",
                )
            case "tails":
                gap = self.distance("$game.getTail($snake)", "$p")
                text = rivals + self.pick(
                    f"if {gap} < {near}:\n      {add} {weight * 2}",
                    f"{add} {weight} * max({near + 3} - {gap}, 0)",
                )
            case "walls":
                text = self.pick(
                    "if $p.x == 1 or $p.y == 1 or $p.x == $game.width or $p.y == $game.height:\n"
                    f"  {take} {weight}",
                    f"{add} min(min($p.x, $game.width - $p.x), min($p.y, $game.height - $p.y))",
                    f"{take} abs($p.x - 10)\n{take} abs($p.y - 10)",
                )
            case "straight":
                text = f"if $way == $game.getDirection($game.me):\n  {add} {weight}"
            case _:
                text = f"{add} random({near})"
        return lines(text)

    def best_of(self, rate: Lines, guard: str | None) -> Lines:
        """Chooses the direction with the highest `$score`, as `rate` works it out."""
        better = self.pick("$score > $best", "$score > $best", "$score >= $best", "$best < $score")
        direct = self.random.random() < 0.5
        keep = ["$best = $score", "$game.direction = $way" if direct else "$choice = $way"]
        body = rate + inside(f"if {better}:", self.random.sample(keep, 2))
        step = ["let $p = $game.newPosition($head, $way)"]
        loop = inside(
            f"for $way in {self.ways}:", step + (inside(f"if {guard}:", body) if guard else body)
        )
        if direct:
            return ["let $best = -100000", *loop]
        first = self.pick('"north"', "$game.randomMove()", "$game.getDirection($game.me)")
        last = self.pick("return $choice", "$game.direction = $choice", "$game.move = $choice")
        return [
            *self.random.sample(["let $best = -99999", f"let $choice = {first}"], 2),
            *loop,
            last,
        ]

    def bite(self) -> Lines:
        if self.random.random() < 0.6:
            return []
        return lines(
            self.pick(
                f"""
                for $turn in {self.ways}:
                  let $q = $game.newPosition($head, $turn)
                  if $game.isSnakeTail($q) and $q != $game.getTail($game.me):
                    return $turn""",
                f"""
                for $snake in $game.setOfSnakes:
                  for $turn in {self.ways}:
                    let $q = $game.newPosition($head, $turn)
                    if $snake != $game.me and $q == $game.getTail($snake):
                      return $turn""",
            )
        )

    def greedy(self) -> Lines:
        return self.best_of([f"let $score = -{self.distance('$p', '$goal')}"], self.safe("$p"))

    def scoring(self) -> Lines:
        kinds = ["room", "exits", "heads", "tails", "walls", "straight", "noise"]
        weight = self.random.choice([1, 2, 3, 4, 10])
        gap = self.distance("$p", "$goal")
        rate = lines(
            self.pick(
                f"let $score = -{weight} * {gap}",
                f"let $score = 100 - {gap} * {weight}",
                f"let $score = 0\nif {gap} < {self.distance('$head', '$goal')}:\n"
                f"  $score = {weight * 3}",
            )
        )
        for kind in self.random.sample(kinds, self.random.randint(1, 4)):
            rate += self.term(kind)
        if self.has_helpers and self.random.random() < 0.5:
            head = "fn $rate($game, $head, $goal, $way, $p):"
            self.functions["rate"] = inside(head, [*rate, "return $score"])
            rate = ["let $score = $rate($game, $head, $goal, $way, $p)"]
        return self.bite() + self.best_of(rate, self.safe("$p"))

    def rules(self) -> Lines:
        tests = [("x >", "east"), ("x <", "west"), ("y >", "north"), ("y <", "south")]
        tests = self.random.choice([tests, tests[2:] + tests[:2], self.random.sample(tests, 4)])
        body, collects = self.bite(), self.random.random() < 0.5
        body += ["let $wishes = list()"] if collects else []
        for test, way in tests:
            wanted = f"$goal.{test} $head.{test[0]}"
            free = self.safe(f'$game.newPosition($head, "{way}")')
            if collects:
                body += inside(f"if {wanted}:", [f'push($wishes, "{way}")'])
            else:
                body += inside(f"if {wanted} and {free}:", [f'return "{way}"'])
        take = inside(f"if {self.safe('$game.newPosition($head, $way)')}:", ["return $way"])
        body += inside("for $way in $wishes:", take) if collects else []
        if self.random.random() < 0.4:
            return body + self.best_of([f"let $score = {self.room()}"], self.safe("$p"))
        return body + inside(f"for $way in {self.ways}:", take)

    def search(self) -> Lines:
        most, safe = self.random.choice([20, 30, 40, 60]), self.safe("$q")
        food = self.pick(
            "$q == $goal",
            "$q.x == $goal.x and $q.y == $goal.y",
            "$q == $goal or ($game.isSnakeTail($q) and $q != $game.getTail($game.me))",
        )
        self.define(
            "search",
            "$game, $head, $goal",
            f"""
            let $queue = list($head)
            let $first = map()
            let $index = FIRST
            while $index < len($queue) + FIRST and $index < {most} + FIRST:
              let $cell = $queue[$index]
              $index = $index + 1
              for $way in {self.ways}:
                let $q = $game.newPosition($cell, $way)
                let $step = $first[key($cell)] orelse $way
                if {food}:
                  return $step
                if {safe} and $first[key($q)] == nil:
                  $first[key($q)] = $step
                  push($queue, $q)
            return nil""",
            f"""
            let $seen = map()
            let $queue = list(list($head, nil))
            for $index in 1 to {most // 10 + 1}:
              let $later = list()
              for $node in $queue:
                for $way in {self.ways}:
                  let $q = $game.newPosition($node[FIRST], $way)
                  if {food}:
                    return $node[FIRST + 1] orelse $way
                  elif $seen[key($q)] == nil and {safe}:
                    push($later, list($q, $node[FIRST + 1] orelse $way))
                  $seen[key($q)] = $index
              $queue = $later
            return nil""",
            f"""
            let $queue = list()
            let $first = list()
            let $seen = map()
            for $way in {self.ways}:
              push($queue, $game.newPosition($head, $way))
              push($first, $way)
            let $count = 0
            while len($queue) > 0 and $count < {most * 2}:
              let $q = shift($queue)
              let $step = shift($first)
              $count = $count + 1
              if {food}:
                return $step
              if {safe} and $seen[key($q)] != true:
                $seen[key($q)] = true
                for $turn in {self.ways}:
                  push($queue, $game.newPosition($q, $turn))
                  push($first, $step)
            return nil""",
        )
        found = lines("let $plan = $search($game, $head, $goal)\nif $plan != nil:\n  return $plan")
        return found + self.random.choice([self.greedy, self.scoring, self.rules])()

    def look_ahead(self) -> Lines:
        worth = self.pick("$state.size($game.me)", "$state.score()")
        rate = ["let $state = $game.after($way)", f"let $score = 50 * {worth}"]
        rate += [f"$score = $score - {self.distance('$p', '$goal')}"]
        kinds = self.random.sample(["exits", "heads", "tails", "walls"], self.random.randint(0, 2))
        return self.best_of(rate + [line for kind in kinds for line in self.term(kind)], None)

    def wanderer(self) -> Lines:
        take = inside(f"if {self.safe('$game.newPosition($head, $way)')}:", ["return $way"])
        return inside("for $index in 1 to 10:", ["let $way = $game.randomMove()", *take])


STRATEGIES: dict[Callable[[Author], Lines], int] = {
    Author.greedy: 18,
    Author.scoring: 32,
    Author.rules: 14,
    Author.search: 22,
    Author.look_ahead: 10,
    Author.wanderer: 4,
}


def design(random: Random) -> tuple[str, list[Lines]]:
    """A bot's strategy and its functions, with `decide` last."""
    author = Author(random)
    [strategy] = random.choices(list(STRATEGIES), list(STRATEGIES.values()))
    decide = inside("fn decide($game):", author.start() + strategy(author))
    return strategy.__name__, [*author.functions.values(), decide]
