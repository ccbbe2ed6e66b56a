//! Turns users' files into text.

/// UTF-8, or UTF-16 after a byte-order mark, with line feeds as line ends. Bytes that are not
/// valid become U+FFFD, which is harmless in a comment and a syntax error elsewhere.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}
