package io.pgreflex.source.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronScheduleTest {
  /** A random field, with the values that it stands for. */
  private record RandomField(String text, BitSet values) {
    static RandomField of(Random random, int min, int max) {
      BitSet values = new BitSet();
      if (random.nextInt(3) == 0) {
        values.set(min, max + 1);
        return new RandomField("*", values);
      }
      List<String> items = new ArrayList<>();
      for (int left = random.nextInt(1, 4); left > 0; left--) {
        int shape = random.nextInt(4);
        int from = shape == 3 ? min : random.nextInt(min, max + 1);
        int to = shape == 0 ? from : shape == 3 ? max : random.nextInt(from, max + 1);
        int step = shape < 2 ? 1 : random.nextInt(2, max / 2 + 1);
        IntStream.iterate(from, n -> n <= to, n -> n + step).forEach(values::set);
        String range = from + "-" + to;
        items.add(List.of("" + from, range, range + "/" + step, "*/" + step).get(shape));
      }
      return new RandomField(String.join(",", items), values);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 3 * * *        | Europe/Paris        | 2027-03-27T00:00Z | 03-27T03:00+01:00 03-28T03:00+02:00 03-29T03:00+02:00
          30 2 * * *       | Europe/Paris        | 2027-03-27T00:00Z | 03-27T02:30+01:00 03-28T03:00+02:00 03-29T02:30+02:00
          0,30 2,3 * * *   | Europe/Paris        | 2027-03-28T00:00Z | 03-28T03:00+02:00 03-28T03:30+02:00 03-29T02:00+02:00
          30 * * * *       | Europe/Paris        | 2027-03-28T00:00Z | 03-28T01:30+01:00 03-28T03:30+02:00
          0,30 2 * * *     | Europe/Paris        | 2027-10-31T00:00Z | 10-31T02:00+02:00 10-31T02:30+02:00 11-01T02:00+01:00
          30 2 * * *       | Europe/Paris        | 2027-10-31T01:10Z | 11-01T02:30+01:00
          0 3 * * *        | Europe/Paris        | 2027-10-31T00:00Z | 10-31T03:00+01:00 11-01T03:00+01:00
          30 0-23 * * *    | Europe/Paris        | 2027-10-31T00:00Z | 10-31T02:30+02:00 10-31T02:30+01:00 10-31T03:30+01:00
          @daily           | America/Santiago    | 2023-09-02T00:00Z | 09-02T00:00-04:00 09-03T01:00-03:00 09-04T00:00-03:00
          15 2 * * *       | Australia/Lord_Howe | 2023-09-30T00:00Z | 10-01T02:30+11:00 10-02T02:15+11:00
          0 0 L * *        | +02:00              | 2028-02-01T00:00Z | 02-29T00:00+02:00 03-31T00:00+02:00
          0 0 * jan sun-mon | UTC                | 2027-01-01T00:00Z | 01-03T00:00Z 01-04T00:00Z 01-10T00:00Z
          0 0 * * SAT-SUN  | UTC                 | 2027-01-01T00:00Z | 01-02T00:00Z 01-03T00:00Z 01-09T00:00Z
          """)
  void eachTimeIsDueOnce(String at, String zone, OffsetDateTime from, String expected) {
    CronSchedule schedule = CronSchedule.parse(CronSchedule.of(at, zone).toString());
    List<String> times = List.of(expected.split(" ", -1));
    long first = schedule.firstFrom(from.toEpochSecond());

    assertThat(
            LongStream.iterate(first, time -> schedule.firstFrom(time + 1))
                .limit(times.size())
                .mapToObj(time -> OffsetDateTime.parse(schedule.format(time)))
                .map(time -> time.toString().substring("2027-".length())))
        .containsExactlyElementsOf(times);
  }

  @Test
  void theLibraryReadsRandomExpressionsAsACrontabDoes() {
    Random random = new Random(1);
    for (int round = 0; round < Integer.getInteger("rounds", 150); round++) {
      var minutes = RandomField.of(random, 0, 59);
      var hours = RandomField.of(random, 0, 23);
      var days = RandomField.of(random, 1, 31);
      var months = RandomField.of(random, 1, 12);
      var weekdays = RandomField.of(random, 0, 7);
      if (days.values.nextSetBit(0) > 29) {
        continue;
      }
      String at = String.join(" ", minutes.text, hours.text, days.text, months.text, weekdays.text);
      CronExpression expression = new CronExpression(at);
      for (int i = 0; i < 5; i++) {
        var from = LocalDate.of(2027, 1, 1).atStartOfDay().plusMinutes(random.nextInt(1_000_000));
        LocalDateTime time = from;
        while (true) {
          int weekday = time.getDayOfWeek().getValue();
          boolean byDay = days.values.get(time.getDayOfMonth());
          boolean byWeekday = weekdays.values.get(weekday) || weekdays.values.get(weekday % 7);
          boolean both = days.text.equals("*") || weekdays.text.equals("*");
          if (!months.values.get(time.getMonthValue())
              || !(both ? byDay && byWeekday : byDay || byWeekday)) {
            time = time.toLocalDate().plusDays(1).atStartOfDay();
          } else if (hours.values.get(time.getHour()) && minutes.values.get(time.getMinute())) {
            break;
          } else {
            time = time.plusMinutes(1);
          }
        }
        assertThat(expression.firstFrom(from)).as("%s from %s", at, from).isEqualTo(time);
      }
    }
  }
}
