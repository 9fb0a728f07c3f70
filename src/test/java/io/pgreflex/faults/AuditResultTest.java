package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuditResultTest {
  private static final List<String> COMMITTED = List.of("1|INSERT|1", "2|INSERT|2", "1|UPDATE|3");

  @Test
  void eachKindOfDamageIsCounted() {
    assertThat(of("2|INSERT|2", "1|INSERT|1", "1|UPDATE|3")).isEqualTo(AuditResult.CLEAN);
    assertThat(of("1|INSERT|1", "1|UPDATE|3")).isEqualTo(new AuditResult(1, 0, 0));
    assertThat(of("1|INSERT|1", "2|INSERT|2", "1|UPDATE|3", "1|UPDATE|3"))
        .isEqualTo(new AuditResult(0, 1, 0));
    assertThat(of("1|UPDATE|3", "2|INSERT|2", "1|INSERT|1")).isEqualTo(new AuditResult(0, 0, 1));
  }

  @Test
  void aDifferenceMustFitTheRowsAndEndAtTheSources() {
    Map<String, String> before = Map.of("1", "1", "2", "2");
    Map<String, String> after = Map.of("1", "5");
    assertThat(AuditResult.ofRows(before, List.of("2|DELETE|NULL", "1|UPDATE|5"), after))
        .isEqualTo(AuditResult.CLEAN);
    assertThat(AuditResult.ofRows(before, List.of("1|UPDATE|5"), after))
        .isEqualTo(new AuditResult(1, 0, 0));
    assertThat(
            AuditResult.ofRows(
                before,
                List.of("2|DELETE|NULL", "2|DELETE|NULL", "1|UPDATE|5", "1|UPDATE|5"),
                after))
        .isEqualTo(new AuditResult(0, 2, 0));
  }

  private static AuditResult of(String... delivered) {
    return AuditResult.of(COMMITTED, List.of(delivered));
  }
}
