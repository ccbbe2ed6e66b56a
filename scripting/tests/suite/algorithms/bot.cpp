// Runs one of three algorithms in each decision, and prints its result.
#include "agon.h"

static int breadthFirst(int side) {
  const int dx[] = {0, 1, 0, -1}, dy[] = {1, 0, -1, 0};
  std::vector<int> distance(side * side, -1), queue{0};
  distance[0] = 0;
  for (size_t next = 0; next < queue.size(); next++) {
    int cell = queue[next];
    for (int d = 0; d < 4; d++) {
      int x = cell % side + dx[d], y = cell / side + dy[d];
      if (x >= 0 && x < side && y >= 0 && y < side && distance[y * side + x] < 0) {
        distance[y * side + x] = distance[cell] + 1;
        queue.push_back(y * side + x);
      }
    }
  }
  return distance[side * side - 1];
}

static int insertionSort(int count) {
  std::vector<int> items;
  for (int i = 0; i < count; i++) items.push_back(i * 7919 % 1009);
  for (int i = 1; i < count; i++) {
    int item = items[i], j = i;
    for (; j > 0 && items[j - 1] > item; j--) items[j] = items[j - 1];
    items[j] = item;
  }
  return items[count / 2];
}

static int minimax(int sticks) {
  int best = -1;
  for (int taken = 1; taken <= 3; taken++) {
    if (taken <= sticks) {
      int value = -minimax(sticks - taken);
      if (value > best) best = value;
    }
  }
  return best;
}

void decide(Game &game) {
  int side = game.width(), turn = game.turns(game.me());
  if (turn == 0) printf("%d", breadthFirst(side));
  else if (turn == 1) printf("%d", insertionSort(side * 10));
  else printf("%d", minimax(side - 7));
}
