package io.pgreflex.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.value.ColumnType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;

/** Writes the types that pgreflex treats as text, but for which Debezium has a special form. */
final class DebeziumTexts {
  private static final int WKB_POINT_BYTES = 21;

  private DebeziumTexts() {}

  static void write(JsonGenerator out, ColumnType type, String text) throws IOException {
    if (type.name().equals("bit(1)") || type.name().equals("bit varying(1)")) {
      out.writeBoolean(text.equals("1"));
    } else if (type.name().startsWith("bit")) {
      writeBits(out, text);
    } else if (type.name().equals("point")) {
      writePoint(out, text);
    } else {
      out.writeString(text);
    }
  }

  /** Little-endian, without the zeros at the high end. */
  private static void writeBits(JsonGenerator out, String text) throws IOException {
    BitSet bits = new BitSet();
    for (int i = 0; i < text.length(); i++) {
      bits.set(i, text.charAt(text.length() - 1 - i) == '1');
    }
    out.writeBinary(bits.toByteArray());
  }

  private static void writePoint(JsonGenerator out, String text) throws IOException {
    int comma = text.indexOf(',');
    double x = Double.parseDouble(text.substring(1, comma));
    double y = Double.parseDouble(text.substring(comma + 1, text.length() - 1));
    // Well-known binary: 1 for little-endian, then 1 for a point.
    ByteBuffer wkb = ByteBuffer.allocate(WKB_POINT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    wkb.put((byte) 1).putInt(1).putDouble(x).putDouble(y);
    out.writeStartObject();
    out.writeNumberField("x", x);
    out.writeNumberField("y", y);
    out.writeBinaryField("wkb", wkb.array());
    out.writeNullField("srid");
    out.writeEndObject();
  }
}
