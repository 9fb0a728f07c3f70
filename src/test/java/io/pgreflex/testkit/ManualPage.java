package io.pgreflex.testkit;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TableRow;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** A page of the manual, parsed. */
public record ManualPage(Path file, Node root) {
  private static final Parser MARKDOWN =
      Parser.builder().extensions(List.of(TablesExtension.create())).build();

  public static ManualPage of(Path file) {
    return new ManualPage(file, MARKDOWN.parse(Unchecked.get(() -> Files.readString(file))));
  }

  /** Every Markdown file that is written for users. */
  public static List<ManualPage> all() {
    return Stream.concat(
            Stream.of(Path.of("README.md"), Path.of("CHANGELOG.md")),
            Stream.of("docs", "examples", "deploy", "k8s").flatMap(folder -> files(folder, ".md")))
        .map(ManualPage::of)
        .toList();
  }

  /** The files below a folder whose names end so. */
  public static Stream<Path> files(String folder, String ending) {
    try (Stream<Path> all = Files.walk(Path.of(folder))) {
      return all.filter(file -> file.toString().endsWith(ending)).sorted().toList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Its headings, by the anchors that GitHub gives them. */
  public Map<String, Heading> anchors() {
    IdGenerator ids = IdGenerator.builder().build();
    Map<String, Heading> anchors = new HashMap<>();
    find(root, Heading.class)
        .forEach(heading -> anchors.put(ids.generateId(text(heading)), heading));
    return anchors;
  }

  /**
   * The rows of its tables, each with its cells by their column's title.
   *
   * @param anchor the heading to start at, or null for the top
   */
  public List<Map<String, Node>> rows(String anchor) {
    List<Map<String, Node>> rows = new ArrayList<>();
    Node start = anchor == null ? root.getFirstChild() : anchors().get(anchor);
    for (Node block = start; block != null; block = block.getNext()) {
      if (block instanceof TableBlock table) {
        List<TableCell> titles = find(table.getFirstChild(), TableCell.class).toList();
        for (TableRow row : find(table.getLastChild(), TableRow.class).toList()) {
          Map<String, Node> cells = new HashMap<>();
          find(row, TableCell.class)
              .forEachOrdered(cell -> cells.put(text(titles.get(cells.size())), cell));
          rows.add(cells);
        }
      }
    }
    return rows;
  }

  /** All nodes of a type within one, in the order of the text. */
  public static <T extends Node> Stream<T> find(Node within, Class<T> type) {
    Stream<T> below =
        Stream.iterate(within.getFirstChild(), Objects::nonNull, Node::getNext)
            .flatMap(child -> find(child, type));
    return type.isInstance(within) ? Stream.concat(Stream.of(type.cast(within)), below) : below;
  }

  /** The words of a node, without markup. */
  public static String text(Node node) {
    return find(node, Node.class).map(ManualPage::literal).collect(joining());
  }

  private static String literal(Node node) {
    if (node instanceof Text text) {
      return text.getLiteral();
    }
    return node instanceof Code code ? code.getLiteral() : "";
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
