// Runs one of three algorithms in each decision, and prints its result.

fn breadthFirst(side) {
    let dx = [0, 1, 0, -1];
    let dy = [1, 0, -1, 0];
    let distance = [];
    let queue = [0];
    let next = 0;
    distance.pad(side * side, -1);
    distance[0] = 0;
    while next < queue.len() {
        let cell = queue[next];
        next += 1;
        for d in 0..4 {
            let x = cell % side + dx[d];
            let y = cell / side + dy[d];
            if x >= 0 && x < side && y >= 0 && y < side && distance[y * side + x] < 0 {
                distance[y * side + x] = distance[cell] + 1;
                queue.push(y * side + x);
            }
        }
    }
    distance[side * side - 1]
}

fn insertionSort(count) {
    let items = [];
    for i in 0..count { items.push(i * 7919 % 1009); }
    for i in 1..count {
        let item = items[i];
        let j = i;
        while j > 0 && items[j - 1] > item {
            items[j] = items[j - 1];
            j -= 1;
        }
        items[j] = item;
    }
    items[count / 2]
}

fn minimax(sticks) {
    let best = -1;
    for taken in 1..=3 {
        if taken <= sticks {
            let value = -minimax(sticks - taken);
            if value > best { best = value; }
        }
    }
    best
}

fn decide(game) {
    let side = game.width;
    switch game.turns(game.me) {
        0 => print(breadthFirst(side)),
        1 => print(insertionSort(side * 10)),
        _ => print(minimax(side - 7)),
    }
}
