package io.keyjournal.index;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.keyjournal.core.operation.BadInputException;
import io.keyjournal.core.operation.UnavailableException;
import io.keyjournal.core.thread.Threads;
import io.keyjournal.index.store.Json;
import io.keyjournal.index.store.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Puts a question to partitions, here or on the nodes that own them. Each call names its
 * partitions, and a node that lacks one refuses, so an answer is whole or there is none.
 */
final class Cluster {
  /** The application names the store's format and the journal, so both nodes mean one index. */
  record PeerRequest(String application, List<Integer> partitions, Question<?> question) {}

  private final Node node;
  private final KeyIndex.PeerClient peers;
  private final Executor recounts;
  private final Executor calls;

  Cluster(Node node, KeyIndex.PeerClient peers, Executor recounts, Executor calls) {
    this.node = node;
    this.peers = peers;
    this.recounts = recounts;
    this.calls = calls;
  }

  int partitions() {
    return node.running().partitions().total();
  }

  /** The answer of every partition, in their order. */
  <A> List<A> askAll(Question<A> question) {
    return ask(IntStream.range(0, partitions()).boxed().toList(), question);
  }

  <A> A askOne(int partition, Question<A> question) {
    return ask(List.of(partition), question).get(0);
  }

  private <A> List<A> ask(List<Integer> partitions, Question<A> question) {
    Application application = node.running();
    Map<String, List<Integer>> elsewhere = new HashMap<>();
    for (int partition : partitions) {
      application
          .otherOwnerOf(partition)
          .ifPresent(
              owner -> elsewhere.computeIfAbsent(owner, o -> new ArrayList<>()).add(partition));
    }
    Map<Integer, Supplier<A>> remote = new HashMap<>();
    elsewhere.forEach(
        (owner, owned) -> {
          PeerRequest call = new PeerRequest(application.id(), owned, question);
          Future<List<A>> answers =
              CompletableFuture.supplyAsync(() -> call(owner, call, question), calls);
          Runnable stillThere = () -> requireMember(application, owner);
          owned.forEach(
              p -> remote.put(p, () -> Threads.result(answers, stillThere).get(owned.indexOf(p))));
        });
    return all(
        partitions.stream().map(p -> remote.containsKey(p) ? remote.get(p) : askHere(p, question)));
  }

  /** A frozen node takes calls and answers none, but in time the group drops it. */
  private static void requireMember(Application application, String owner) {
    if (!application.nodes().contains(owner)) {
      throw new UnavailableException("the index node " + owner + " has stopped answering");
    }
  }

  private <A> List<A> call(String owner, PeerRequest call, Question<A> question) {
    try {
      TypeFactory types = TypeFactory.defaultInstance();
      JavaType answer =
          types.constructType(question.getClass()).findTypeParameters(Question.class)[0];
      return Json.read(
          peers.call(owner, Json.write(call)), types.constructCollectionType(List.class, answer));
    } catch (IOException e) {
      throw new UnavailableException("the index node " + owner + " gave no readable answer", e);
    }
  }

  /** Answers another node's call. */
  byte[] answer(byte[] request) {
    PeerRequest call;
    try {
      call = Json.read(request, PeerRequest.class);
    } catch (IOException e) {
      throw new BadInputException("this is not a call of an index node", e);
    }
    if (!node.running().id().equals(call.application)) {
      throw new UnavailableException("the nodes differ in their pool, journal or store format");
    }
    return Json.write(all(call.partitions.stream().map(p -> askHere(p, call.question))));
  }

  private <A> Supplier<A> askHere(int number, Question<A> question) {
    Partition partition = node.serving(number);
    if (question.needsCurrent() && partition.progress().currentAsOf().isEmpty()) {
      throw catchingUp();
    }
    Supplier<A> answer = () -> question.answer(partition, recounts);
    if (!question.scansAll()) {
      return answer;
    }
    Future<A> started = CompletableFuture.supplyAsync(answer, calls);
    return () -> Threads.result(started);
  }

  static UnavailableException catchingUp() {
    return new UnavailableException("the index is catching up with the journal");
  }

  /** Starts every answer before it waits for the first. */
  private static <A> List<A> all(Stream<Supplier<A>> answers) {
    return answers.toList().stream().map(Supplier::get).toList();
  }
}
