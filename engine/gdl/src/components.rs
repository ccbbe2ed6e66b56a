//! Strongly connected components, without recursion: ground rules chain a million deep.
//!
//! Their order shapes the network, and so what bots pay. A library would leave it unspecified.

/// The components of a graph on `0..count`, each after all that it points to (Tarjan).
pub fn components<I>(count: usize, successors: impl Fn(usize) -> I) -> Vec<Vec<usize>>
where
    I: Iterator<Item = usize>,
{
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // The lowest height of `open` that each node is known to reach.
    let mut low = vec![UNSEEN; count];
    let (mut open, mut found) = (Vec::new(), Vec::new());
    let mut path: Vec<(usize, usize, I)> = Vec::new();
    for root in 0..count {
        let mut next = Some(root);
        loop {
            if let Some(node) = next.filter(|node| low[*node] == UNSEEN) {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), successors(node)));
                next = None;
            }
            let Some((node, height, rest)) = path.last_mut() else { break };
            let (node, height) = (*node, *height);
            low[node] = low[node].min(next.map_or(DONE, |reached| low[reached]));
            next = rest.next();
            if next.is_none() {
                path.pop();
                if low[node] == height {
                    let members = open.split_off(height - 1);
                    members.iter().for_each(|member| low[*member] = DONE);
                    found.push(members);
                }
                next = Some(node);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn components_follow_what_they_point_to() {
        let edges = [vec![1], vec![2, 3], vec![0], vec![4], vec![3], vec![0]];
        let found = super::components(6, |node| edges[node].iter().copied());
        assert_eq!(found, [vec![3, 4], vec![0, 1, 2], vec![5]]);
    }
}
