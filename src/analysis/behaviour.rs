//! Sorts processors into groups that behave alike, by k-means.

use glam::Vec4;

/// A further group is made while it takes this share off what the groups leave unexplained.
const LEAST_GAIN: f32 = 0.45;
const MOST_GROUPS: usize = 6;
const MOST_ASKED: usize = 4096;
const ROUNDS: usize = 8;

fn nearest(centres: &[Vec4], point: Vec4) -> (usize, f32) {
    let distances = centres.iter().map(|centre| centre.distance_squared(point)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// Moves each centre to the middle of the points that are nearest to it, and returns what is left unexplained.
fn settle(centres: &mut [Vec4], points: &[Vec4]) -> f32 {
    for _ in 0..ROUNDS {
        let mut sums = vec![(Vec4::ZERO, 0.0); centres.len()];
        for &point in points {
            let sum = &mut sums[nearest(centres, point).0];
            *sum = (sum.0 + point, sum.1 + 1.0);
        }
        for (centre, (sum, count)) in centres.iter_mut().zip(sums).filter(|(_, sum)| sum.1 > 0.0) {
            *centre = sum / count;
        }
    }
    points.iter().map(|&point| nearest(centres, point).1).sum()
}

/// The middle of each group of `points`, and the group of each point. Coordinates run from 0 to 1.
pub fn behaviour_groups(points: &[Vec4]) -> (Vec<Vec4>, Vec<u8>) {
    let asked: Vec<_> = points.iter().copied().step_by(points.len().div_ceil(MOST_ASKED).max(1)).collect();
    let mut centres = vec![Vec4::ZERO];
    let mut unexplained = settle(&mut centres, &asked);
    while centres.len() < MOST_GROUPS {
        let mut distances: Vec<_> = points.iter().map(|&point| (point, nearest(&centres, point).1)).collect();
        // The furthest point may be alone, which explains little but is a group. One less far is in a crowd.
        let [furthest, far] = [points.len() - 1, points.len() * 9 / 10]
            .map(|place| *distances.select_nth_unstable_by(place, |a, b| a.1.total_cmp(&b.1)).1);
        let with = |&(point, distance): &(Vec4, f32)| {
            let mut more = [&centres[..], &[point]].concat();
            let left = settle(&mut more, &asked);
            let is_alone = distance > 0.36 && distance > 25.0 * unexplained / asked.len() as f32;
            (is_alone || distance > 0.04 && left < unexplained * (1.0 - LEAST_GAIN)).then_some((more, left))
        };
        let Some(better) = [far, furthest].iter().find_map(with) else { break };
        (centres, unexplained) = better;
    }
    let groups = points.iter().map(|&point| nearest(&centres, point).0 as u8).collect();
    (centres, groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clumps_and_a_loner_are_groups_and_an_even_cloud_is_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut around = |centre: Vec4, size: f32| centre + Vec4::from_array([0; 4].map(|_| random.f32() * size));
        let mut points: Vec<_> = (0..900).map(|index| around(Vec4::X * f32::from(index >= 600) * 0.9, 0.1)).collect();
        points.push(Vec4::Y);
        let (centres, groups) = behaviour_groups(&points);
        assert_eq!(centres.len(), 3);
        assert_eq!(groups.chunk_by(|a, b| a == b).map(<[_]>::len).collect::<Vec<_>>(), [600, 300, 1]);
        assert_eq!(behaviour_groups(&(0..900).map(|_| around(Vec4::ZERO, 1.0)).collect::<Vec<_>>()).0.len(), 1);
    }
}
