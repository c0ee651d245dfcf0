//! Numbers as text. A timeline has hundreds of millions, and `write!` would take most of its time.

/// Appends `value` divided by ten to the power `places`, with exactly that many digits after the point.
#[inline]
pub(super) fn push_decimal(text: &mut Vec<u8>, value: i64, places: usize) {
    let mut digits = [b'0'; 20];
    let (mut rest, mut first) = (value.unsigned_abs(), digits.len());
    while rest > 0 {
        first -= 1;
        digits[first] += (rest % 10) as u8;
        rest /= 10;
    }
    if value < 0 {
        text.push(b'-');
    }
    let point = digits.len() - places;
    text.extend_from_slice(&digits[first.min(point - 1)..point]);
    if places > 0 {
        text.push(b'.');
        text.extend_from_slice(&digits[point..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_digit_is_kept() {
        for (value, places, expected) in [
            (0, 0, "0"),
            (120, 0, "120"),
            (5, 3, "0.005"),
            (-1500, 3, "-1.500"),
            (1_000_000_001, 9, "1.000000001"),
            (i64::MIN, 9, "-9223372036.854775808"),
        ] {
            let mut text = Vec::new();
            push_decimal(&mut text, value, places);
            assert_eq!(text, expected.as_bytes());
        }
    }
}
