package io.pgreflex.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.KeyedValue;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.expression.ValueCodec;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateStorage;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ValueCodecTest {
  @Test
  void whateverASlotHoldsComesBackEqual() {
    ZonedDateTime twice = ZonedDateTime.parse("2030-10-27T02:30+02:00[Europe/Paris]");
    List<Object> values =
        Arrays.asList(
            null,
            true,
            -7L,
            -0.0,
            Double.NaN,
            new BigDecimal("-1.50"),
            new BigDecimal("1E+400"),
            "",
            "é",
            "😀\ud800",
            new RowId(-1, 2),
            Instant.MAX,
            LocalDate.MIN,
            LocalDateTime.MAX,
            LocalTime.MAX,
            OffsetTime.MIN,
            twice,
            twice.withLaterOffsetAtOverlap(),
            LocalDateTime.MAX.atZone(ZoneOffset.UTC),
            new CypherDuration(-1, 2, Duration.ofNanos(-3)),
            new KeyedValue(List.of(1L), null),
            Map.of("a", Arrays.asList(null, Map.of())));
    ValueCodec codec = new ValueCodec(StateStorage.unused());
    ByteBuf bytes = Unpooled.buffer();
    codec.write(values, bytes);
    codec.write(TextValue.of(ShopEvents.MONEY, "2.50"), bytes);

    assertThat(codec.read(bytes)).isEqualTo(values);
    assertThat(TextValue.value(codec.read(bytes))).isEqualTo(new BigDecimal("2.50"));
  }
}
