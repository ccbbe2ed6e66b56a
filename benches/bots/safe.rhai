// Goes in the last direction that is safe. Nearly all of its time is spent in calls to the rules.
fn decide(game) {
    let head = game.getHead(game.me);
    for way in game.legal() {
        let ahead = game.newPosition(head, way);
        if game.insideLimits(ahead) && game.isFreeOfSnakes(ahead) {
            game.direction = way;
        }
    }
}
