package io.pgreflex.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.util.NetUtil;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Computes the keys and reads the literals for {@link ScalarOrderings}. */
final class ScalarKeys {
  static final String AS_PRINTED = "write it as PostgreSQL prints it";

  static final UnaryOperator<String> NO_LITERALS =
      literal -> {
        throw new IllegalArgumentException("only PostgreSQL can read such a value");
      };

  private static final Pattern LOG_POSITION =
      Pattern.compile("(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})");
  private static final Pattern TUPLE_ID = Pattern.compile("\\((\\d+), ?(\\d+)\\)");
  private static final Pattern MONEY = Pattern.compile("-?\\$?[\\d,]+(\\.\\d*)?");
  private static final Pattern OCTAL = Pattern.compile("\\\\[0-3][0-7][0-7]");

  private ScalarKeys() {}

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  static String unpadded(String text) {
    return StringUtils.stripEnd(text, " ");
  }

  static String lower(String text, Collation.LowerCase rule) {
    if (rule == Collation.LowerCase.FULL) {
      return text.toLowerCase(Locale.ROOT);
    }
    StringBuilder lower = new StringBuilder(text.length());
    text.codePoints()
        .map(c -> c < 0x80 || rule == Collation.LowerCase.SIMPLE ? Character.toLowerCase(c) : c)
        .forEach(lower::appendCodePoint);
    return lower.toString();
  }

  /** The type "char" keeps the first byte of a text, and writes a high one in octal. */
  static long oneByte(String text) {
    if (OCTAL.matcher(text).matches()) {
      return Long.parseLong(text.substring(1), 8);
    }
    return text.isEmpty() ? 0 : Byte.toUnsignedLong(text.getBytes(UTF_8)[0]);
  }

  /** Every session sets lc_monetary to "C". */
  static BigDecimal money(String text) {
    require(MONEY.matcher(text).matches(), "write an amount such as 12.50");
    return ValueText.money(text).setScale(2, RoundingMode.HALF_UP);
  }

  static BigDecimal unsigned(String text) {
    return new BigDecimal(Long.toUnsignedString(Long.parseUnsignedLong(text)));
  }

  /** A timetz sorts by its time in UTC, without wrapping at midnight, then from east to west. */
  static List<Long> timeWithZone(String text) {
    OffsetTime time = TimeText.timeWithOffset(text);
    LocalTime clock = time.toLocalTime();
    long west = -time.getOffset().getTotalSeconds();
    long nanos = clock.toNanoOfDay() + (clock.equals(LocalTime.MAX) ? 1 : 0);
    return List.of(nanos + west * 1_000_000_000L, west);
  }

  /** An inet sorts by family, then by the network's bits, shorter first, and then by the host. */
  static List<Object> network(String text) {
    String[] parts = text.split("/", 2);
    byte[] address = NetUtil.createByteArrayFromIpAddressString(parts[0]);
    if (address == null || parts[0].contains("%") || parts[0].contains("[")) {
      throw new IllegalArgumentException("write a whole address such as 10.0.0.0/8 or ::1");
    }
    StringBuilder bits = new StringBuilder();
    for (byte each : address) {
      bits.append(Integer.toBinaryString(0x100 | Byte.toUnsignedInt(each)), 1, 9);
    }
    int mask = parts.length > 1 ? Integer.parseUnsignedInt(parts[1]) : bits.length();
    return List.of((long) address.length, bits.substring(0, mask), bits.toString());
  }

  static List<Long> logPosition(String text) {
    return twoNumbers(LOG_POSITION.matcher(text), 16);
  }

  static List<Long> tupleId(String text) {
    return twoNumbers(TUPLE_ID.matcher(text), 10);
  }

  /** A key for equality only. Unlike SQL's NULL, JSON's null is a value that equals itself. */
  static Object jsonb(String text) {
    return tagged(ExactJson.parse(text));
  }

  static String uuid(String literal) {
    String digits = literal.replaceAll("[-{}]", "").toLowerCase(Locale.ROOT);
    require(digits.matches("[0-9a-f]{32}"), "a uuid has 32 hexadecimal digits");
    return digits.replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
  }

  static String bytea(String literal) {
    boolean hex = literal.startsWith("\\x");
    require(hex || !literal.contains("\\"), AS_PRINTED);
    return ValueText.formatScalar(
        hex ? HexFormat.of().parseHex(literal.substring(2)) : literal.getBytes(UTF_8));
  }

  static String bits(String literal) {
    require(literal.matches("[01]*"), "write only the digits 0 and 1");
    return literal;
  }

  static String macAddress(String literal, int bytes) {
    String digits = literal.replaceAll("[-:.]", "");
    if (bytes == 8 && digits.length() == 12) {
      digits = digits.substring(0, 6) + "fffe" + digits.substring(6);
    }
    require(digits.length() == 2 * bytes, AS_PRINTED);
    return HexFormat.ofDelimiter(":").formatHex(HexFormat.of().parseHex(digits));
  }

  private static List<Long> twoNumbers(Matcher parts, int radix) {
    require(parts.matches(), AS_PRINTED);
    return List.of(Long.parseLong(parts.group(1), radix), Long.parseLong(parts.group(2), radix));
  }

  // The tag keeps values of different kinds from being compared with each other.
  private static List<@Nullable Object> tagged(@Nullable Object json) {
    if (json instanceof Map<?, ?> members) {
      List<@Nullable Object> key = new ArrayList<>(List.of("object"));
      new TreeMap<Object, @Nullable Object>(members)
          .forEach((name, member) -> key.add(List.of(name, tagged(member))));
      return key;
    } else if (json instanceof List<?> items) {
      return List.of("array", items.stream().map(ScalarKeys::tagged).toList());
    }
    return Arrays.asList(
        json instanceof Number ? "number" : json instanceof String ? "text" : "word", json);
  }
}
