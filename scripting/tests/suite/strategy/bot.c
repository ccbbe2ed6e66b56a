// Of the safe directions, the first that comes nearest to the vitamin.
#include "agon.h"

void decide(Game game) {
  Cell head = game_getHead(game, game_me(game)), goal = game_vitaminPos(game);
  int shortest = INT32_MAX;
  for (Direction direction = Direction_north; direction <= Direction_west; direction++) {
    Position p = game_newPosition(game, head, direction);
    if (game_insideLimits(game, p) && game_isFreeOfSnakes(game, p)) {
      int distance = abs(p.x - goal.x) + abs(p.y - goal.y);
      if (distance < shortest) {
        shortest = distance;
        game_setMove(game, direction);
      }
    }
  }
}
