//! The Mann-Whitney test, which asks of two samples only which values are the larger.

/// Two-sided, for a level of 5%.
const CRITICAL_Z: f64 = 1.96;

/// Both are sorted. By the normal approximation, corrected for ties and for continuity.
pub fn differ(a: &[i64], b: &[i64]) -> bool {
    let m = a.len() as f64;
    let n = b.len() as f64;
    let mut rest = [a, b];
    let mut wins = 0.0;
    let mut ties = 0.0;
    while let Some(&least) = rest.iter().filter_map(|values| values.first()).min() {
        let below = n - rest[1].len() as f64;
        let [of_a, of_b] = rest.each_mut().map(|values| {
            let equal = values.iter().take_while(|&&value| value == least).count();
            *values = &values[equal..];
            equal as f64
        });
        wins += of_a * (below + of_b / 2.0);
        ties += (of_a + of_b).powi(3) - (of_a + of_b);
    }
    let variance = m * n / 12.0 * (m + n + 1.0 - ties / ((m + n) * (m + n - 1.0)));
    // With fewer, no order of the values is as rare as the level.
    let has_enough = a.len().min(b.len()) >= 2 && a.len() * b.len() >= 15;
    has_enough && variance > 0.0 && (wins - m * n / 2.0).abs() - 0.5 > CRITICAL_Z * variance.sqrt()
}

#[cfg(test)]
mod tests {
    use super::differ;

    #[test]
    fn it_agrees_with_the_table_of_critical_values() {
        // For ten against ten the critical U is 23.
        let shifted = |by: i64| Vec::from_iter((0..10).map(|value| 2 * value + by));
        assert!(differ(&shifted(0), &shifted(7)), "U is 21");
        assert!(!differ(&shifted(0), &shifted(5)), "U is 28");
        assert!(differ(&[1, 2, 3, 4], &[5, 6, 7, 8]) && !differ(&[1, 1, 1], &[5, 5, 5]));
        assert!(!differ(&[7; 50], &[7; 50]) && !differ(&[], &[1, 2]));
    }
}
