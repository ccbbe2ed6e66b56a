// Heads straight for the vitamin, and looks only one step ahead.

fn decide(game) {
    let head = game.getHead(game.me);
    let goal = game.vitaminPos ?? head;
    let shortest = 1000000;
    for direction in game.legal() {
        let p = game.newPosition(head, direction);
        if game.insideLimits(p) && game.isFreeOfSnakes(p) {
            let distance = abs(p.x - goal.x) + abs(p.y - goal.y);
            if distance < shortest {
                shortest = distance;
                game.direction = direction;
            }
        }
    }
}
