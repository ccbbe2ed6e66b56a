-- Of the safe directions, the first that comes nearest to the vitamin.
module Greedy
  ahead(d : Direction) = newPosition(getHead(self), d)
  isSafe(d : Direction) = insideLimits(ahead(d)) and isFreeOfSnakes(ahead(d))
  distance(d : Direction) = abs(ahead(d).x - vitaminPos.x) + abs(ahead(d).y - vitaminPos.y)
  isBetter(d, e) = distance(d) < distance(e) or distance(d) = distance(e) and d <= e

  agent decide
    choose d in Direction with isSafe(d) and all e in Direction with isSafe(e) : isBetter(d, e) do
      direction(self) := d
    end
  end
end
