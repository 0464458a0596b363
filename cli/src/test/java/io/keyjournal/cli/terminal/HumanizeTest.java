package io.keyjournal.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HumanizeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"0|0", "999|999", "1000|1,000", "-100|-100", "-1234567|-1,234,567"})
  void groupsDigits(long number, String text) {
    assertThat(Humanize.count(number)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"1023, 1023 B", "1536, 1.5 KiB", "1048570, 1.0 MiB", "67108864, 64.0 MiB"})
  void roundsSizes(long bytes, String text) {
    assertThat(Humanize.bytes(bytes)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"0, 0s", "61, 1m 1s", "3660, 1h 1m", "90000, 1d 1h"})
  void givesTheTwoLargestUnits(long seconds, String text) {
    assertThat(Humanize.seconds(seconds)).isEqualTo(text);
  }
}
