package io.pgreflex.postgres;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** One ASN.1 value in DER: as much of it as private keys need. The JDK's reader is not public. */
final class Der {
  static final int INTEGER = 0x02;
  static final int OCTET_STRING = 0x04;
  static final int SEQUENCE = 0x30;
  private static final int LONG_LENGTH = 0x80;

  final int tag;
  final byte[] content;

  Der(int tag, byte[] content) {
    this.tag = tag;
    this.content = content;
  }

  /**
   * @throws IllegalArgumentException or another unchecked exception, if the bytes are not DER
   */
  static Der parse(byte[] bytes) {
    return next(ByteBuffer.wrap(bytes));
  }

  static Der sequence(Der... items) {
    var content = new ByteArrayOutputStream();
    List.of(items).forEach(item -> content.writeBytes(item.encode()));
    return new Der(SEQUENCE, content.toByteArray());
  }

  List<Der> items() {
    List<Der> items = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
      items.add(next(rest));
    }
    return items;
  }

  Der item(int index) {
    return items().get(index);
  }

  String hex() {
    return HexFormat.of().formatHex(content);
  }

  byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(content.length + 4).put((byte) tag);
    if (content.length < LONG_LENGTH) {
      out.put((byte) content.length);
    } else if (content.length <= 0xff) {
      out.put((byte) (LONG_LENGTH + 1)).put((byte) content.length);
    } else {
      out.put((byte) (LONG_LENGTH + 2)).putShort((short) content.length);
    }
    return take(out.put(content).flip(), out.limit());
  }

  private static Der next(ByteBuffer in) {
    int tag = in.get() & 0xff;
    int length = in.get() & 0xff;
    if (length >= LONG_LENGTH) {
      length = new BigInteger(1, take(in, length - LONG_LENGTH)).intValueExact();
    }
    return new Der(tag, take(in, length));
  }

  private static byte[] take(ByteBuffer in, int length) {
    if (length > in.remaining()) {
      throw new IllegalArgumentException("not DER");
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
