package io.pgreflex.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** Turns a file's bytes into UTF-8 text, for everything that reads delimited files. */
public final class TextInput {
  static final String NAME_THE_ENCODING =
      "Set encoding to the one that it was saved in, such as windows-1252 or UTF-16.";

  private static final int BUFFER = 64 * 1024;
  private static final byte[] GZIP = {0x1f, (byte) 0x8b};

  private TextInput() {}

  /** Unpacked, in UTF-8 and without a byte order mark. UTF-8 itself passes unchecked. */
  public static InputStream text(InputStream raw, @Nullable String encoding) throws IOException {
    InputStream in = unpacked(raw);
    Charset charset = charset(encoding);
    if (!charset.equals(UTF_8)) {
      var decoded = new InputStreamReader(in, charset.newDecoder());
      in = ReaderInputStream.builder().setReader(decoded).setCharset(UTF_8).get();
    }
    return BOMInputStream.builder().setInputStream(in).get();
  }

  static InputStream unpacked(InputStream raw) throws IOException {
    InputStream in = new BufferedInputStream(raw);
    return Arrays.equals(peek(in, GZIP.length), GZIP) ? new GZIPInputStream(in, BUFFER) : in;
  }

  static byte[] peek(InputStream in, int length) throws IOException {
    in.mark(length);
    byte[] start = in.readNBytes(length);
    in.reset();
    return start;
  }

  public static Charset charset(@Nullable String encoding) {
    try {
      return encoding == null ? UTF_8 : Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      String some = "Some are UTF-8, UTF-16, windows-1252 and ISO-8859-1.";
      throw new BadSetting("There is no encoding " + encoding + ". " + some, "encoding");
    }
  }

  /** Checks an option that is one character. A tab may be spelled {@code tab} or {@code \t}. */
  public static @Nullable String character(@Nullable String text, String key) {
    if ("tab".equals(text) || "\\t".equals(text)) {
      return "\t";
    }
    if (text != null && !text.matches("[\\x01-\\x7f&&[^\r\n]]")) {
      throw new BadSetting(key + " must be one ASCII character, and not a line break.", key);
    }
    return text;
  }

  /** Says why an input could not be read. */
  public static Fault fault(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return Fault.setup("there is no such file.", "Check the path.");
    } else if (failure instanceof AccessDeniedException) {
      return Fault.setup("it may not be read.", "Check its permissions.");
    } else if (failure instanceof CharacterCodingException) {
      return Fault.data("it is not text in the expected encoding.", NAME_THE_ENCODING);
    } else if (failure instanceof ZipException || failure instanceof EOFException) {
      return Fault.data("its gzip data is damaged or cut short.", "Fetch the file again.");
    }
    return Fault.data("it cannot be read: " + failure.getMessage() + ".", "");
  }

  /** A spreadsheet saves an empty row so, and PostgreSQL a row of NULLs. */
  public static Fault onlyDelimiters() {
    return Fault.data(
        "the line has nothing but delimiters.",
        "Remove it, or set null to the empty text to load it as a row of NULLs.");
  }

  /** Refuses a first line that shows the delimiter or the encoding to be wrong. */
  public static void checkFirstLine(List<String> fields, boolean delimiterIsGiven) {
    if (fields.stream().anyMatch(field -> field.contains("\0") || field.contains("\ufffd"))) {
      throw Fault.data("it is not text in the expected encoding.", NAME_THE_ENCODING);
    }
    boolean spaced = fields.size() > 1 && fields.stream().skip(1).allMatch(f -> f.startsWith(" "));
    if (spaced && !delimiterIsGiven) {
      throw Fault.data(
          "its first line has a space after each delimiter, which would become part of the values.",
          "Remove those spaces, or set delimiter to keep them.");
    }
    for (String other : List.of(";", "\t", "|")) {
      if (!delimiterIsGiven && fields.size() == 1 && fields.get(0).contains(other)) {
        String name = other.equals("\t") ? "tab" : "'" + other + "'";
        throw Fault.data(
            "its first line has no delimiter, but has " + name + ".",
            "Set delimiter to " + name + ".");
      }
    }
  }
}
