//! Linear algebra on the information matrix, which is a graph's Laplacian plus a diagonal.

/// Above this many bots, inverting the matrix would take longer than all else.
const MAX_INVERTED: usize = 1500;

pub struct Edge {
    pub ends: [usize; 2],
    pub weight: f64,
}

pub struct InformationMatrix {
    pub edges: Vec<Edge>,
    /// The diagonal that is added. It is positive, so the matrix is positive definite.
    pub ground: Vec<f64>,
}

/// Four running sums let the compiler use vector instructions, in an order that is still fixed.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums = [
            sums[0] + a[0] * b[0],
            sums[1] + a[1] * b[1],
            sums[2] + a[2] * b[2],
            sums[3] + a[3] * b[3],
        ];
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

impl InformationMatrix {
    /// Per node, the sum of its edges.
    pub fn degrees(&self) -> Vec<f64> {
        let mut degrees = vec![0.0; self.ground.len()];
        for edge in &self.edges {
            edge.ends.iter().for_each(|end| degrees[*end] += edge.weight);
        }
        degrees
    }

    fn diagonal(&self) -> Vec<f64> {
        self.degrees().iter().zip(&self.ground).map(|(degree, ground)| degree + ground).collect()
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = vector.iter().zip(&self.ground).map(|(x, g)| x * g).collect();
        for &Edge { ends: [a, b], weight } in &self.edges {
            let flow = weight * (vector[a] - vector[b]);
            product[a] += flow;
            product[b] -= flow;
        }
        product
    }

    /// The vector that this matrix takes to `target`, by preconditioned conjugate gradients.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let diagonal = self.diagonal();
        let scale =
            |rest: &[f64]| -> Vec<f64> { rest.iter().zip(&diagonal).map(|(r, d)| r / d).collect() };
        let (mut solution, mut rest) = (vec![0.0; target.len()], target.to_vec());
        let mut direction = scale(&rest);
        let mut error = dot(&rest, &direction);
        let small_enough = error * 1e-16;
        for _ in 0..1000 {
            if error <= small_enough {
                break;
            }
            let image = self.times(&direction);
            let length = error / dot(&direction, &image);
            solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += length * d);
            rest.iter_mut().zip(&image).for_each(|(r, i)| *r -= length * i);
            let scaled = scale(&rest);
            let previous = std::mem::replace(&mut error, dot(&rest, &scaled));
            direction.iter_mut().zip(scaled).for_each(|(d, s)| *d = s + error / previous * *d);
        }
        solution
    }

    /// With this matrix's inverse as the covariance: the variance of each node minus the mean.
    pub fn centred_variances(&self) -> Vec<f64> {
        let count = self.ground.len();
        if count > MAX_INVERTED {
            // In so large a field, the opponents' errors average out and leave only the bot's own.
            return self.diagonal().iter().map(|information| 1.0 / information).collect();
        }
        let with_mean = self.solve(&vec![1.0 / count as f64; count]);
        let of_mean = with_mean.iter().sum::<f64>() / count as f64;
        let own = self.inverse_diagonal();
        own.iter().zip(with_mean).map(|(own, with)| (own - 2.0 * with + of_mean).max(0.0)).collect()
    }

    /// By Cholesky's factor `L`: entry `i` is the squared length of column `i` of `L`'s inverse.
    fn inverse_diagonal(&self) -> Vec<f64> {
        let row = |(at, own): (usize, f64)| [vec![0.0; at], vec![own]].concat();
        let mut factor: Vec<Vec<f64>> = self.diagonal().into_iter().enumerate().map(row).collect();
        for &Edge { ends: [a, b], weight } in &self.edges {
            factor[a.max(b)][a.min(b)] -= weight;
        }
        for i in 0..factor.len() {
            let (above, rest) = factor.split_at_mut(i);
            let row = &mut rest[0];
            for (j, earlier) in above.iter().enumerate() {
                row[j] = (row[j] - dot(&row[..j], &earlier[..j])) / earlier[j];
            }
            row[i] = (row[i] - dot(&row[..i], &row[..i])).max(1e-12).sqrt();
        }
        let squared_length = |i: usize| {
            let mut column = vec![1.0 / factor[i][i]];
            for (j, row) in factor.iter().enumerate().skip(i + 1) {
                column.push(-dot(&row[i..j], &column) / row[j]);
            }
            dot(&column, &column)
        };
        (0..factor.len()).map(squared_length).collect()
    }
}
