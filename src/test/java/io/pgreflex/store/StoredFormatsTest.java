package io.pgreflex.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What one release has stored, every later one must read. These values may never change. */
class StoredFormatsTest {
  private static final Relation TABLE =
      new Relation(
          "shop",
          "public",
          "items",
          List.of(
              new ColumnDefinition("id", ColumnType.of("integer", ColumnType.Kind.INTEGER)),
              new ColumnDefinition(
                  "pairs",
                  ColumnType.arrayOf(
                      ColumnType.composite(List.of(new ColumnDefinition("é", ColumnType.JSONB)))))),
          List.of(0),
          false);
  private static final Event UPDATE =
      new Event(
          new Commit("shop", 7, 0x1_0000_0010L, 1_700_000_000_000_000L),
          Event.firstOrdinal(2) + 3,
          TABLE,
          Operation.UPDATE,
          Tuple.of("1", "{}").only(List.of(0)),
          Tuple.of("2", null),
          0);
  private static final String VERSION_1 =
      """
      AQEPAAAABHNob3AAAAAAAAAABwAAAAEAAAAQAAYKJBgeQAAAAAAEc2hvcAAAAAZwdWJsaWMAAAAFaXRlbXMAAgAA
      AAJpZAAAAAdpbnRlZ2VyAAAAB0lOVEVHRVIAAAAAAAAFcGFpcnMAAAAGdGV4dFtdAAAABUFSUkFZAQAAAAR0ZXh0
      AAAACUNPTVBPU0lURQAAAQAAAALDqQAAAAVqc29uYgAAAARKU09OAAAAAAAAAQAAAFUAAAIAAAAAAwACdAAAAAEx
      dQACdAAAAAEybg==
      """;

  @Test
  void eventsOfVersionOneAreRead() {
    ByteBuffer stored = ByteBuffer.wrap(Base64.getMimeDecoder().decode(VERSION_1));
    assertThat(new EventCodec().decode(stored)).isEqualTo(new EventSlice(List.of(UPDATE), true));
  }

  @Test
  void keysPositionsAndIdsStayTheSame() {
    assertThat(List.of(UPDATE.key(), UPDATE.oldKey(), TABLE.tableKey()))
        .containsExactly(6343984203380449587L, 6343977606310680321L, 8898067492257974302L);
    assertThat(UPDATE.position()).hasToString("0000000000000007-0000000100000010-0000020000000003");
    assertThat(UPDATE.id()).isEqualTo("shop:7:1/10:2.3");
  }

  @Test
  void aSchemaOfANewerReleaseIsRefused() {
    try (TestDatabase database = TestPostgres.shared().newDatabase()) {
      StateStore.open(database.settings(), "shop").close();
      database.sql("INSERT INTO pgreflex.migrations VALUES (1000)");
      assertThatThrownBy(() -> StateStore.open(database.settings(), "shop"))
          .hasMessageContaining("newer release");
    }
  }
}
