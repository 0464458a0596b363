# The pages that WebSite describes. Takes a port, and a folder with production.rb.

ENV["RAILS_ENV"] = "production"
require "rails"
require "action_controller/railtie"
require "rack/handler/webrick"

class Site < Rails::Application
  config.root = ARGV[1]
  config.eager_load = false
  config.secret_key_base = "test"
  config.logger = Logger.new($stderr)
  config.log_level = :warn
end
load File.join(ARGV[1], "production.rb")
Site.initialize!

class PagesController < ActionController::Base
  def use_cache
    kept, gone = %w[kept gone].map { |ending| "#{params[:name]}:#{ending}" }
    large = Random.bytes(100_000)
    cache = Rails.cache
    right = cache.write(kept, [large]) &&
            !cache.write(kept, "other", unless_exist: true) &&
            cache.write(gone, 1, raw: true) &&
            cache.increment(gone, 2) == 3 &&
            cache.delete(gone) &&
            cache.read_multi(kept, gone) == { kept => [large] }
    render plain: right ? "right" : "wrong"
  end

  def use_session
    if params[:page] == "login"
      session.update(user: params[:name], visits: 0)
    elsif params[:page] == "visit" && session[:user]
      session[:visits] += 1
    end
    reply = session[:user] ? "#{session[:user]} #{session[:visits]}" : "-"
    reset_session if params[:page] == "logout"
    render plain: reply
  end
end

Site.routes.draw do
  get "cache" => "pages#use_cache"
  get ":page" => "pages#use_session"
end
Rack::Handler::WEBrick.run(Rails.application, Host: "127.0.0.1", Port: ARGV[0], AccessLog: [])
