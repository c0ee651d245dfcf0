//! Tests on the first bytes of a file.

use flate2::{Decompress, FlushDecompress};

pub(super) fn starts(head: &[u8], magics: &[&[u8]]) -> bool {
    magics.iter().any(|magic| head.starts_with(magic))
}

pub(super) fn starts_text(head: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| head.trim_ascii_start().starts_with(word.as_bytes()))
}

pub(super) fn has(head: &[u8], word: &str) -> bool {
    memchr::memmem::find(head, word.as_bytes()).is_some()
}

pub(super) fn is_sqlite(head: &[u8]) -> bool {
    head.starts_with(b"SQLite format 3\0")
}

/// A chunk's header: its mark, the byte order, and the number of its first record.
pub(super) fn is_otf2_part(head: &[u8]) -> bool {
    starts(head, &[b"\x03\x42\x01\0\0\0\0\0\0\0", b"\x03\x23\0\0\0\0\0\0\0\x01"])
}

/// Records differ in size between builds, but one of the first says that the application or its tracing begins.
pub(super) fn is_extrae_buffer(head: &[u8]) -> bool {
    let mut words = head.as_chunks().0.iter().take(128).map(|word| u32::from_le_bytes(*word));
    words.any(|word| matches!(word, 40_000_001 | 40_000_002))
}

/// The length and the bytes from there on, if `bytes` begin with protobuf's field 1 as a message.
fn first_field(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let rest = bytes.strip_prefix(b"\n")?;
    let (digits, rest) = rest.split_at(rest.iter().take(5).position(|&byte| byte < 0x80)? + 1);
    Some((digits.iter().rev().fold(0, |length, digit| length << 7 | usize::from(digit & 0x7f)), rest))
}

/// A list of planes, each of which begins with its number and name.
pub(super) fn is_xplane(head: &[u8]) -> bool {
    first_field(head).is_some_and(|(_, plane)| {
        let start = &plane[..plane.len().min(32)];
        has(start, "\x12") && ["/host:", "/device:", "Task Environment"].iter().any(|name| has(start, name))
    })
}

/// Nothing but packets, of which the last may reach past the head.
pub(super) fn is_perfetto(head: &[u8]) -> bool {
    let (mut rest, mut packets) = (head, 0);
    while let Some(after) = first_field(rest).and_then(|(length, packet)| packet.get(length..)) {
        (rest, packets) = (after, packets + 1);
    }
    let is_binary = head.iter().any(|&byte| byte < b'\t');
    packets > 0 && matches!(rest, [] | [b'\n', ..]) && is_binary
}

/// Its files are text, or zlib streams of it.
pub(super) fn is_otf1(head: &[u8]) -> bool {
    let mut inflated = Vec::with_capacity(256);
    let is_zlib = Decompress::new(true).decompress_vec(head, &mut inflated, FlushDecompress::None).is_ok();
    let text = if is_zlib { &inflated } else { head };
    let is_hex = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit);
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    match lines.next() {
        // The master file lists the processes of each stream.
        Some([b'1', b':', first @ ..]) => {
            [first].into_iter().chain(lines).all(|line| line.split(|byte| b":,".contains(byte)).all(is_hex))
        }
        // Definitions begin with the version or the timer's resolution.
        Some([b'D', b'V', b'0'..=b'9', b'.', ..] | [b'D', b'T', b'R', b'0'..=b'9', ..]) => true,
        Some(line) if line.starts_with(b"DEFVERSION ") => true,
        // Events begin with a time and a process.
        Some(time) => is_hex(time) && matches!(lines.next(), Some([b'*', process @ ..]) if is_hex(process)),
        None => false,
    }
}
