// Of the safe directions, the first that comes nearest to the vitamin.
#include "agon.h"

void decide(Game &game) {
  Cell head = game.getHead(game.me()), goal = game.vitaminPos();
  int shortest = INT32_MAX;
  for (Direction direction : game.legal()) {
    Position p = game.newPosition(head, direction);
    if (game.insideLimits(p) && game.isFreeOfSnakes(p)) {
      int distance = abs(p.x - goal.x) + abs(p.y - goal.y);
      if (distance < shortest) {
        shortest = distance;
        game.setMove(direction);
      }
    }
  }
}
