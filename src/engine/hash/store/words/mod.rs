//! Four atomic words, read and compared at once. Look-ups are little else, and this halves their cost.

#[cfg(any(test, not(target_arch = "x86_64")))]
mod portable;
#[cfg(target_arch = "x86_64")]
mod sse2;

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use self::portable::Words;
#[cfg(target_arch = "x86_64")]
pub(crate) use self::sse2::Words;

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU32;

    #[test]
    fn both_versions_find_the_same_bytes() {
        macro_rules! check {
            ($words:ty) => {
                let values = [0, 0x0007_0807, 0x0700_0000, 0x0606_0707];
                let words = <$words>::load(&values.map(AtomicU32::new));
                assert_eq!(words.to_array(), values);
                assert!(words.equals(&values) && !words.equals(&[0, values[1], values[2], 0]));
                assert_eq!(words.bytes_equal_to(0x0707_0707), 0b0011_1000_0101_0000);
                assert_eq!(words.bytes_equal_to(0), 0b0000_0111_1000_1111);
            };
        }
        check!(super::Words);
        check!(super::portable::Words);
    }
}
