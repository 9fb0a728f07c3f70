package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConsolePathsTest {
  @ParameterizedTest
  @CsvSource({
    "/shop/rest/admin/api/v1, API",
    "/shop;a/rest/;b/admin;c/api/v1;d/status, API",
    "/shop/rest/admin/console/, PAGES",
    "/shop/q/dev-ui, QUARKUS",
    "/shop/rest/admin/consoles,",
    "/shop/rest/admin/API/v1,",
    "/shop/rest/api/v1/orders,",
    "/api/v1/status,",
    "/,"
  })
  void onlyThePathsBelowTheMountAreOurs(String path, ConsolePaths.Area area) {
    ConsolePaths paths = new ConsolePaths();
    paths.mount("/shop", "/rest/admin");
    assertThat(paths.areaOf(path)).isEqualTo(area);
  }

  @ParameterizedTest
  @CsvSource({"/, ''", "admin, /admin", "/tools//pg/, /tools/pg"})
  void aPathIsTakenWithOrWithoutItsSlashes(String given, String prefix) {
    assertThat(PathPrefix.ofSetting("path", given)).isEqualTo(prefix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/a/../b", "/{id}", "/a b", "/*", "https://example.invalid/pg"})
  void aPathThatIsNotPlainIsRefused(String given) {
    assertThatThrownBy(() -> PathPrefix.ofSetting("path", given))
        .hasMessageContaining("quarkus.pgreflex.console.path");
  }
}
