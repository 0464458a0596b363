package io.keyjournal.proxy;

import static io.keyjournal.proxy.RawClient.ints;
import static io.keyjournal.proxy.RawClient.packet;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.keyjournal.proxy.ProxyRequest.Target;
import io.keyjournal.recorder.CacheItem;
import io.keyjournal.recorder.WriteOutcome;
import io.keyjournal.wire.Login;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a client sends, a server gets only whole, loud requests, and the same ones however the
 * input is cut up. {@code JAZZER_FUZZ=1} with {@code -Djazzer.hooks=true} looks for new inputs.
 */
class ParserFuzzTest {
  private static final RequestParser.Routing ROUTING =
      new RequestParser.Routing() {
        @Override
        public int route(byte[] key) {
          return key[0] == 's' ? GUARDED : 0;
        }

        @Override
        public int maxValueSize() {
          return 1000;
        }
      };

  static Stream<Arguments> requestSeeds() {
    RandomRequests random = new RandomRequests(1, true);
    return Stream.concat(
            Stream.of(
                "Lset a 0 0 3\r\nu p\r\nget a\r\n", "\0" + packet(1, 0, 0, ints(0, 0), "k", "v")),
            IntStream.range(0, 100)
                .mapToObj(i -> "\1" + (i % 3 > 0 ? random.text() : random.binary())))
        .filter(seed -> seed.length() < 2000)
        .map(seed -> Arguments.of((Object) seed.getBytes(ISO_8859_1)));
  }

  /** The first byte says how finely the rest is cut up, and whether a login is needed. */
  @MethodSource("requestSeeds")
  @FuzzTest(maxDuration = "60s")
  void requests(byte[] input) {
    if (input.length < 2 || input.length > TextParser.MAX_LINE) {
      return;
    }
    byte[] bytes = Arrays.copyOfRange(input, 1, input.length);
    List<ProxyRequest> whole = parse(bytes, bytes.length, input[0] == 'L');
    assertThat(parse(bytes, 1 + (input[0] & 15), input[0] == 'L').stream().map(this::summary))
        .isEqualTo(whole.stream().map(this::summary).toList());
    for (ProxyRequest request : whole) {
      if (request.target == Target.PROXY) {
        assertThat(request.answer).isNotNull();
        continue;
      }
      assertThat(parse(request.frame, request.frame.length, false))
          .singleElement()
          .matches(again -> (!again.quiet && again.target != Target.PROXY) || !isShared(request));
      if (request.isGuarded()) {
        assertThat(request.refusal(WriteOutcome.NOT_FOUND)).isNotNull();
        assertThat(request.found(new CacheItem(bytes, -1, 0, 1))).isNotEmpty();
      }
    }
  }

  /** Administration keeps its words, even if they are too few once {@code noreply} is gone. */
  private static boolean isShared(ProxyRequest request) {
    return request.target == Target.KEY_OWNER || request.target == Target.FLUSH;
  }

  private String summary(ProxyRequest request) {
    byte[] answer = request.answer == null ? ProxyRequest.NOTHING : request.answer;
    return TextRequest.textOf(request.frame) + request.kind + TextRequest.textOf(answer);
  }

  private static List<ProxyRequest> parse(byte[] bytes, int step, boolean login) {
    RequestParser parser =
        bytes[0] == BinaryRequest.MAGIC
            ? new BinaryParser(ROUTING)
            : new TextParser(ROUTING, new TextLine());
    parser = login ? new LoginParser(ROUTING, new TextLine(), new Login("u", "p")) : parser;
    List<ProxyRequest> requests = new ArrayList<>();
    ByteBuf in = Unpooled.buffer();
    for (int at = 0; at < bytes.length; at += step) {
      in.discardReadBytes().writeBytes(bytes, at, Math.min(step, bytes.length - at));
      for (ProxyRequest request; (request = parser.next(in, 4)) != null; ) {
        requests.add(request);
        if (request.hangsUp) {
          return requests;
        }
      }
    }
    return requests;
  }

  static Stream<Arguments> replySeeds() {
    return Stream.of(
            "VALUE a 1 2 3\r\nab\r\nEND\r\n",
            "VA 2 f7 c1 W\r\nab\r\n",
            "HD f1 ks\n\r\n",
            "STAT a 1\r\nEND\r\n",
            "\201" + packet(0, 0, 0, ints(1), "", "v").substring(1))
        .map(seed -> Arguments.of((Object) seed.getBytes(ISO_8859_1)));
  }

  /** Whatever a server sends is a piece of a reply, the start of one, or a clean failure. */
  @MethodSource("replySeeds")
  @FuzzTest(maxDuration = "30s")
  void replies(byte[] input) {
    for (String asked :
        List.of(
            "gets a b\r\n",
            "mg cwo= b k v N1\r\n",
            "incr a 1\r\n",
            "stats\r\n",
            packet(9, 0, 0, "", "k", ""))) {
      ProxyRequest request = parse(asked.getBytes(ISO_8859_1), 100, false).get(0);
      ByteBuf in = Unpooled.copiedBuffer(input);
      try {
        for (int length;
            request.outcome == null && (length = request.nextPiece(in, new TextLine())) != 0; ) {
          assertThat(length).isBetween(1, in.readableBytes());
          in.skipBytes(length);
        }
      } catch (ProtocolException refused) {
        assertThat(refused).hasMessageMatching("[ -~]+");
      }
    }
  }
}
