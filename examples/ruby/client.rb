# frozen_string_literal: true

# Sorts numbers by their prime factors on one Solve stream. Usage: client.rb HOST:PORT

require 'akin/solver/v1/solver_services_pb'

Solver = Akin::Solver::V1

def answer(question)
  together = question.a.id.to_i.gcd(question.b.id.to_i) > 1
  { id: question.id, verdict: together ? :VERDICT_YES : :VERDICT_NO }
end

outbox = Queue.new
numbers = (2...1000).select { |n| ((210**9) % n).zero? }.map { |n| { id: n.to_s } }
# Under a run name the answers are stored, so the same call again asks none of them twice.
outbox << Solver::SolveRequest.new(run: 'ruby', items: numbers)
requests = Enumerator.produce { outbox.pop or raise StopIteration }

Solver::SolverService::Stub.new(ARGV.fetch(0), :this_channel_is_insecure).solve(requests).each do |response|
  outbox << Solver::SolveRequest.new(answers: response.questions.map { |q| answer(q) }) if response.questions.any?
  next unless response.result

  outbox.close
  response.result.items.each { |item| puts [item.id, *item.clusters].join(' ') }
end
