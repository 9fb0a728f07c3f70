package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class VerdictTest {
  private static final List<String> COMMITTED = List.of("1|INSERT|1", "2|INSERT|2", "1|UPDATE|3");

  @Test
  void eachKindOfDamageIsCounted() {
    assertThat(of("2|INSERT|2", "1|INSERT|1", "1|UPDATE|3")).isEqualTo(Verdict.CLEAN);
    assertThat(of("1|INSERT|1", "1|UPDATE|3")).isEqualTo(new Verdict(1, 0, 0));
    assertThat(of("1|INSERT|1", "2|INSERT|2", "1|UPDATE|3", "1|UPDATE|3"))
        .isEqualTo(new Verdict(0, 1, 0));
    assertThat(of("1|UPDATE|3", "2|INSERT|2", "1|INSERT|1")).isEqualTo(new Verdict(0, 0, 1));
  }

  private static Verdict of(String... delivered) {
    return Verdict.of(COMMITTED, List.of(delivered));
  }
}
