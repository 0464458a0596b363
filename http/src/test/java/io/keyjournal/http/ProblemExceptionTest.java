package io.keyjournal.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyjournal.api.ApiJson;
import io.keyjournal.api.Problem;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProblemExceptionTest {
  @ParameterizedTest
  @CsvSource({"413, Content Too Large", "500, Internal Server Error", "503, Service Unavailable"})
  void theTitleIsTheStandardPhrase(int status, String phrase) {
    assertThat(
            ApiJson.read(new ProblemException(status, "why").response().body(), Problem.class)
                .title())
        .isEqualTo(phrase);
  }
}
